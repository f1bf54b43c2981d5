-- Objects that shadow the server's own, in the search_path or the temporary schema, are never used.
\i test/regress/begin.sql

-- Each trap raises an error.  They stand before pg_catalog, with the very signatures that it has.
CREATE SCHEMA trap;
DO $do$
DECLARE
    common regtype[] := '{int4, int8, text, bool, date, timestamp, timestamptz, interval, oid, tid, jsonb}';
    spring text := $$LANGUAGE plpgsql IMMUTABLE AS 'BEGIN RAISE ''trap sprung''; END'$$;
    item record;
BEGIN
    FOR item IN SELECT oid, oprname, oprleft::regtype, oprright::regtype, oprresult::regtype FROM pg_operator
                WHERE oprnamespace = 'pg_catalog'::regnamespace AND oprname ~ '^(=|<>|[<>]=?|[-+~]|\|\||->>)$'
                  AND oprleft = ANY (common) AND oprright = ANY (common)
    LOOP
        EXECUTE format('CREATE FUNCTION trap.operator_%s(%s, %s) RETURNS %s %s',
                       item.oid, item.oprleft, item.oprright, item.oprresult, spring);
        EXECUTE format('CREATE OPERATOR trap.%s (FUNCTION = trap.operator_%s, LEFTARG = %s, RIGHTARG = %s)',
                       item.oprname, item.oid, item.oprleft, item.oprright);
    END LOOP;
    FOR item IN SELECT proname, proargtypes, oidvectortypes(proargtypes) AS arguments FROM pg_proc
                WHERE pronamespace = 'pg_catalog'::regnamespace
                  AND proname ~ ('^(count|min|max|sum|bool_and|bool_or|array_agg|string_agg|row_number|rank|lag|lead|'
                                 'first_value|unnest|to_jsonb|to_char|to_date|timezone|date_trunc|date|now|'
                                 'replace|substr|length|lower|upper|array_remove|jsonb_each_text|has_table_privilege)$')
                  AND proargtypes::regtype[] <@ (common || '{anyelement, anyarray, anynonarray}')
    LOOP
        EXECUTE format('CREATE FUNCTION trap.%I(%s) RETURNS integer %s', item.proname, item.arguments, spring);
    END LOOP;
    FOR item IN SELECT typname FROM pg_type WHERE oid = ANY (common || '{regclass, name, float8}') LOOP
        EXECUTE format('CREATE TYPE trap.%I AS ENUM ()', item.typname);
    END LOOP;
END $do$;

CREATE TABLE feed (id integer, v text, dt text, op text, seq integer);
INSERT INTO feed VALUES (1, 'a', '20240101', 'I', 1), (2, 'x', '20240101', 'I', 1),
                        (1, 'early', '20240102', 'U', 1), (1, 'b', '20240102', 'U', 2), (2, 'x', '20240102', 'D', 1);
CREATE TABLE adopted (id integer, v text, start_date text, end_date text);
INSERT INTO adopted VALUES (1, 'older', '2023-01-01', '2023-05-31'), (1, 'old', '2023-06-01', '9999-99-99');
CREATE TABLE zoned (id integer, v varchar(9), start_date timestamptz, end_date timestamptz);
CALL fill_source('1:a 2:x');

-- Temporary tables are found before any other of their name.
CREATE TEMPORARY TABLE source (trap integer);
CREATE TEMPORARY TABLE history (trap integer);
CREATE TEMPORARY TABLE log (trap integer);
CREATE TEMPORARY TABLE log_in_force (trap integer);
CREATE TEMPORARY TABLE zipper_tables (trap integer);
CREATE TEMPORARY TABLE pg_class (trap integer);

SET search_path = pg_temp, trap, pg_catalog, public;
\set VERBOSITY sqlstate
SELECT 1 = 1;
\set VERBOSITY default

SELECT zipper_create('scratch.history', 'scratch.source', key => 'id', partition_by => 'month',
                     current_column => 'is_current', version_column => 'version');
SELECT * FROM zipper_merge('scratch.history', 'scratch.source', '2024-01-01');
TRUNCATE scratch.source;
INSERT INTO scratch.source VALUES (1, 'b'), (3, 'y');
SELECT action, key, changed_columns FROM zipper_diff('scratch.history', 'scratch.source', '2024-01-03') ORDER BY key;
SELECT * FROM zipper_merge('scratch.history', 'scratch.source', '2024-01-03');
SELECT * FROM zipper_merge('scratch.history', 'scratch.source', '2024-01-02', allow_past => true);
SELECT action, key FROM zipper_diff_dates('scratch.history', '2024-01-01', '2024-01-02') ORDER BY key;
SELECT * FROM zipper_check('scratch.history', strict => true);
SELECT zipper_create_as_of_view('scratch.history', '2024-01-01');
ALTER TABLE scratch.history RENAME v TO renamed;
SELECT id, renamed FROM scratch.history_as_of('2024-01-02') ORDER BY id;
SELECT id, renamed FROM scratch.history_between('2024-01-01', '2024-01-02') ORDER BY id, start_date;
SELECT id, renamed FROM scratch.history_current ORDER BY id;
SELECT id, valid_from, valid_until FROM scratch.history_periods ORDER BY id, valid_from;
SELECT id, v FROM scratch.history_20240101 ORDER BY id;
SELECT * FROM zipper_rollback('scratch.history', '2024-01-01');
SELECT history, latest_date FROM public.zipper_tables;
SELECT date, inserted FROM zipper_loads;

-- Adoption, text dates and a change feed.
SELECT zipper_register('scratch.adopted', key => 'id');
SELECT zipper_create_views('scratch.adopted');
CALL zipper_backfill('scratch.adopted', 'scratch.feed', 'dt', op_column => 'op', order_by => 'seq');
SELECT * FROM scratch.adopted_periods ORDER BY id, valid_from;
SELECT * FROM zipper_check('scratch.adopted', strict => true);
SELECT zipper_unregister('scratch.adopted');

-- Time zones, a cast, a purge, and an error that must look up its key.
SELECT zipper_register('scratch.zoned', key => 'id', time_zone => 'Asia/Shanghai', on_delete => 'purge');
SELECT zipper_create_views('scratch.zoned');
SELECT * FROM zipper_merge('scratch.zoned', 'scratch.source', '2024-01-01');
TRUNCATE scratch.source;
INSERT INTO scratch.source VALUES (1, 'c');
SELECT * FROM zipper_merge('scratch.zoned', 'scratch.source', '2024-01-02');
SELECT id, v FROM scratch.zoned_as_of('2024-01-01');
INSERT INTO scratch.source VALUES (1, 'c');
\set VERBOSITY sqlstate
SELECT * FROM zipper_merge('scratch.zoned', 'scratch.source', '2024-01-03');
\set VERBOSITY default
DROP TABLE scratch.zoned CASCADE;

RESET search_path;
DISCARD TEMP;
DROP SCHEMA trap CASCADE;
\i test/regress/end.sql
