-- Every built-in type as a value, and as a key where it has equality.
\i test/regress/begin.sql

-- Two different values of each type.  A type that this server lacks is passed over.
CREATE VIEW samples (type, first, second) AS VALUES
    ('aclitem', '=r/' || quote_ident(current_user), '=w/' || quote_ident(current_user)),
    ('bit(3)', '101', '110'), ('bit varying', '10', '100'), ('boolean', 't', 'f'),
    ('box', '(0,0),(1,2)', '(0,0),(2,1)'), ('bytea', '\x00', '\x0000'), ('"char"', 'a', 'b'), ('character(3)', 'a', 'b'),
    ('character varying', 'a', 'a '), ('cid', '1', '2'), ('cidr', '10.0.0.0/8', '10.0.0.0/9'),
    ('circle', '<(0,0),1>', '<(1,1),1>'), ('complex', '1 + 2i', '2 + 1i'), ('date', '2024-01-01', 'infinity'),
    ('datemultirange', '{[2024-01-01,2024-02-01)}', '{}'), ('daterange', '[2024-01-01,)', 'empty'),
    ('double precision', 'NaN', '1e300'), ('inet', '::1', '10.0.0.1'),
    ('smallint', '1', '-1'), ('int2vector', '1 2', '2 1'), ('integer', '1', '-1'),
    ('int4multirange', '{[1,2),[3,4)}', '{[1,4)}'), ('int4range', '[1,2)', '[1,3)'),
    ('bigint', '4294967298', '8589934593'), ('int8multirange', '{[1,2)}', '{[1,3)}'), ('int8range', '[1,2)', '(,2)'),
    ('interval', '1 day', '25 hours'), ('json', '{"a": 1}', '{"a":1}'), ('jsonb', '{"a": 1}', '{"a": [1]}'),
    ('jsonpath', '$.a', '$.b'), ('line', '{1,2,3}', '{1,2,4}'), ('lseg', '[(0,0),(1,1)]', '[(0,0),(1,2)]'),
    ('macaddr', '08:00:2b:01:02:03', '08:00:2b:01:02:04'), ('macaddr8', '08:00:2b:01:02:03:04:05', '08:00:2b:01:02:03:04:06'),
    ('money', '1.00', '-1.00'), ('name', 'a', 'b'), ('numeric', '5', '-5'),
    ('nummultirange', '{[1.5,2)}', '{[1.5,2]}'), ('numrange', '[1.5,2)', '[1.5,2]'), ('oid', '1', '2'),
    ('oidvector', '1 2', '2 1'), ('path', '[(0,0),(1,1)]', '((0,0),(1,1))'), ('pg_lsn', '0/1', '1/0'),
    ('pg_snapshot', '10:20:', '10:20:15'), ('point', '(1,2)', '(2,1)'), ('polygon', '((0,0),(1,1),(1,0))', '((0,0),(1,1),(0,1))'),
    ('real', '1.5', '-Infinity'), ('refcursor', 'a', 'b'), ('regclass', 'pg_class', 'pg_type'),
    ('regcollation', '"C"', '"POSIX"'), ('regconfig', 'simple', 'english'), ('regdictionary', 'simple', 'english_stem'),
    ('regnamespace', 'public', 'pg_catalog'), ('regoper', '*<', '*>'), ('regoperator', '+(integer,integer)', '-(integer,integer)'),
    ('regproc', 'now', 'pi'), ('regprocedure', 'abs(integer)', 'abs(bigint)'), ('regrole', 'pg_monitor', 'pg_signal_backend'),
    ('regtype', 'integer', 'text'), ('text', '', ' '), ('tid', '(0,1)', '(1,1)'), ('time', '00:00', '24:00'),
    ('timestamp', '2024-01-01', '2024-01-01 00:00:00.000001'), ('timestamptz', '2024-01-01 00:00+00', '2024-01-01 00:00+01'),
    ('timetz', '01:00+00', '02:00+01'), ('tsmultirange', '{[2024-01-01,)}', '{}'), ('tsquery', 'a & b', 'a | b'),
    ('tsrange', '[2024-01-01,)', '(2024-01-01,)'), ('tstzmultirange', '{[2024-01-01,)}', '{}'),
    ('tstzrange', '[2024-01-01,)', '(2024-01-01,)'), ('tsvector', 'a:1', 'a:2'), ('txid_snapshot', '10:20:', '10:20:15'),
    ('uuid', '00000000-0000-0000-0000-000000000001', '10000000-0000-0000-0000-000000000000'),
    ('xid', '1', '2'), ('xid8', '1', '2'), ('xml', '<a/>', '<a></a>'),
    ('integer[]', '{1,NULL}', '[0:1]={1,NULL}'), ('text[]', '{{a},{b}}', '{a,b}'), ('json[]', '{1}', '{2}');
CREATE VIEW usable AS
SELECT * FROM samples
WHERE CASE WHEN to_regtype(type) IS NOT NULL THEN refused(format('SELECT %L::%s', first, type)) NOT LIKE 'ERROR 0A000%' END;

-- No type lacks a sample, except the server's internal ones, which take no input.
SELECT typname FROM pg_type
WHERE typnamespace = 'pg_catalog'::regnamespace AND typtype IN ('b', 'r', 'm') AND typname !~ '^(_|pg_(?!lsn|snapshot)|gtsvector|gp_)'
  AND oid NOT IN (SELECT to_regtype(type) FROM samples WHERE to_regtype(type) IS NOT NULL);

-- As values: a column of each type.  Each type has a key of its own, where only that column changes.
CREATE PROCEDURE make_values(changed_to text) LANGUAGE plpgsql AS $$
BEGIN
    DROP TABLE IF EXISTS every_type;
    EXECUTE (SELECT format('CREATE TABLE every_type AS SELECT id, %s FROM unnest(%L::text[]) id',
                           string_agg(format('CASE id WHEN %1$L THEN %2$L::%1$s ELSE %3$L::%1$s END AS %4$I', type,
                                             CASE changed_to WHEN 'first' THEN first WHEN 'second' THEN second END,
                                             first, 'a ' || type), ', '),
                           array_agg(type))
             FROM usable);
END $$;
SELECT count(*) AS types FROM usable \gset
CALL make_values('first');
SELECT zipper_create('value_history', 'every_type', key => 'id');
SELECT inserted = :types FROM zipper_merge('value_history', 'every_type', jan(1));
CALL make_values('first');
SELECT unchanged = :types FROM zipper_merge('value_history', 'every_type', jan(2));
CALL make_values('second');
SELECT count(*) = :types, bool_and(changed_columns = ARRAY['a ' || (key ->> 'id')]) FROM zipper_diff('value_history', 'every_type', jan(3));
SELECT updated = :types FROM zipper_merge('value_history', 'every_type', jan(3));
SELECT rows_of('SELECT *, jan(3), date ''9999-12-31'' FROM every_type') = rows_of('TABLE value_history_current');
CALL make_values('NULL');
SELECT updated = :types FROM zipper_merge('value_history', 'every_type', jan(4));
SELECT unchanged = :types FROM zipper_merge('value_history', 'every_type', jan(5));
SELECT count(*) FROM zipper_check('value_history', strict => true);

-- As keys: both are inserted, then one changes and one does not, then one is deleted.
CREATE FUNCTION as_key(type text, first text, second text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    counts text;
BEGIN
    DROP TABLE IF EXISTS keyed, key_history;
    EXECUTE format('CREATE TABLE keyed AS SELECT 1 AS v, %L::%s AS id UNION ALL SELECT 2, %L::%2$s', first, type, second);
    CREATE TABLE key_history (LIKE keyed, start_date date, end_date date);
    counts := zipper_merge('key_history', 'keyed', jan(1), key => 'id');
    UPDATE keyed SET v = 3 WHERE v = 2;
    counts := counts || zipper_merge('key_history', 'keyed', jan(2));
    DELETE FROM keyed WHERE v = 1;
    RETURN counts || zipper_merge('key_history', 'keyed', jan(3)) || ' faults ' || (SELECT count(*) FROM zipper_check('key_history'));
EXCEPTION WHEN datatype_mismatch THEN
    RETURN 'refused';
END $$;
-- As for a primary key, the equality must come with an order; aclitem, cid and xid have it without.
CREATE FUNCTION has_order(type text) RETURNS boolean LANGUAGE sql
AS $$ SELECT refused(format('SELECT NULL::%s ORDER BY 1', type)) = 'NOT REFUSED' $$;
SELECT DISTINCT has_order(type), as_key(type, first, second) FROM usable ORDER BY 1, 2;

CREATE TABLE shapes (id point, start_date date, end_date date);
SELECT refused($$SELECT zipper_register('shapes', key => 'id')$$);

-- A json value that stays for two days and changes on the third.
CREATE TABLE documents (id integer PRIMARY KEY, v json);
INSERT INTO documents VALUES (1, '{"a": 1}');
SELECT zipper_create('history', 'documents');
SELECT zipper_merge('history', 'documents', jan(1)), zipper_merge('history', 'documents', jan(2));
UPDATE documents SET v = '{"a": 2}';
SELECT zipper_merge('history', 'documents', jan(3)), chains();  -- [1,3) [3,∞)

\i test/regress/end.sql
