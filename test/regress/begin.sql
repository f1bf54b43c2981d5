\set ECHO none
-- Every pg_regress file begins with this one, and ends with end.sql.
--
-- Results are bare rows, so a merge prints as inserted | updated | deleted | unchanged.
-- Most tests fill the table source(id, v) and merge it into history, on the days of January 2024.
-- '1:a 2:NULL' stands for two source rows, and 1:a[1,3) for a version valid on the 1st and 2nd.
\pset format unaligned
\pset tuples_only on
\pset fieldsep ' | '
\pset null NULL
\set SHOW_CONTEXT never
SET DateStyle = 'ISO, YMD';
SET IntervalStyle = postgres;
SET TimeZone = 'UTC';
-- Greenplum has a notice for every table without a DISTRIBUTED clause.
SET client_min_messages = warning;

DROP SCHEMA IF EXISTS scratch, helper CASCADE;
BEGIN;
CREATE SCHEMA scratch;
CREATE SCHEMA helper;
SET search_path = scratch, helper, public;
CREATE TABLE source (id integer, v text);

CREATE FUNCTION helper.jan(day integer) RETURNS date LANGUAGE sql IMMUTABLE
AS $$ SELECT date '2023-12-31' + day $$;

-- Turns text such as 'allow_past => true' into the tail of an argument list.
CREATE FUNCTION helper.and_also(arguments text) RETURNS text LANGUAGE sql IMMUTABLE
AS $$ SELECT coalesce(', ' || nullif(arguments, ''), '') $$;

CREATE PROCEDURE helper.new_history(settings text DEFAULT '') LANGUAGE plpgsql AS $$
BEGIN
    DROP TABLE IF EXISTS history CASCADE;
    EXECUTE format('SELECT zipper_create(%L, %L, key => %L%s)', 'history', 'source', 'id', and_also(settings));
END $$;

CREATE PROCEDURE helper.fill_source(pairs text) LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM source;
    INSERT INTO source (id, v)
    SELECT nullif(split_part(pair, ':', 1), 'NULL')::integer, nullif(split_part(pair, ':', 2), 'NULL')
    FROM unnest(string_to_array(pairs, ' ')) pair;
END $$;

-- A history's versions on one line.  label is an expression for what stands before each period.
CREATE FUNCTION helper.chains(history_table regclass DEFAULT NULL, label text DEFAULT $$id || ':' || coalesce(v::text, 'NULL')$$)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    target regclass := coalesce(history_table, to_regclass('history'));
    inclusive boolean := (SELECT end_inclusive FROM zipper_tables t WHERE t.history = target);
    line text;
BEGIN
    EXECUTE format($sql$
        SELECT string_agg(format('%%s[%%s,%%s%s', %s, start_date - jan(0),
                                 CASE end_date WHEN '9999-12-31' THEN '∞' ELSE (end_date - jan(0))::text END),
                          ' ' ORDER BY id, start_date, end_date)
        FROM %s $sql$, CASE WHEN inclusive THEN ']' ELSE ')' END, label, target) INTO line;
    RETURN coalesce(line, 'empty');
END $$;

-- Merges the given rows as one day, and shows the counts and the history.
CREATE FUNCTION helper.load(day integer, pairs text, options text DEFAULT '', OUT counts text, OUT chains text)
LANGUAGE plpgsql AS $$
BEGIN
    CALL fill_source(pairs);
    EXECUTE format($sql$SELECT concat_ws(' | ', inserted, updated, deleted, unchanged)
                        FROM zipper_merge('history', 'source', %L%s)$sql$, jan(day), and_also(options)) INTO counts;
    chains := helper.chains();
END $$;

-- The error that a statement must raise, less the segment or source line that Greenplum appends.
CREATE FUNCTION helper.refused(statement text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    detail text;
    hint text;
BEGIN
    EXECUTE statement;
    RETURN 'NOT REFUSED';
EXCEPTION WHEN OTHERS THEN
    GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT;
    RETURN concat_ws(E'\n',
                     format('ERROR %s: %s', SQLSTATE, regexp_replace(SQLERRM, '( +\((seg\d|entry db|\w+\.c:)[^()]*\))+$', '')),
                     'DETAIL: ' || nullif(detail, ''), 'HINT: ' || nullif(hint, ''));
END $$;

-- For the server's own errors, whose words change between versions, and for errors shown elsewhere.
CREATE FUNCTION helper.refused_code(statement text) RETURNS text LANGUAGE plpgsql
AS $$ BEGIN RETURN split_part(refused(statement), ':', 1); END $$;

CREATE FUNCTION helper.refused_load(day integer, pairs text, options text DEFAULT '') RETURNS text LANGUAGE plpgsql
AS $$ BEGIN RETURN refused(format('SELECT load(%s, %L, %L)', day, pairs, options)); END $$;

-- A query's rows on one line, sorted.
CREATE FUNCTION helper.rows_of(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    line text;
BEGIN
    EXECUTE format('SELECT string_agg(whole::text, %L ORDER BY whole::text) FROM (%s) whole', ' ', query) INTO line;
    RETURN coalesce(line, 'empty');
END $$;

CREATE FUNCTION helper.columns_of(relation regclass) RETURNS text LANGUAGE sql AS $$
    SELECT string_agg(format('%I %s', attname, format_type(atttypid, atttypmod)), ', ' ORDER BY attnum)
    FROM pg_attribute WHERE attrelid = relation AND attnum > 0 AND NOT attisdropped
$$;

-- The days in a history's log, such as '1 2 2 3d', where d marks a delta.
CREATE FUNCTION helper.loaded_days() RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    RETURN (SELECT coalesce(string_agg(date - jan(0) || CASE mode WHEN 'delta' THEN 'd' ELSE '' END, ' '
                                       ORDER BY date, loaded_at), 'none')
            FROM zipper_loads WHERE history = to_regclass('history'));
END $$;
COMMIT;
\set ECHO all
