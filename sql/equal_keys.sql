-- Keys match by their type's equality, while values, the key's included, compare by image.
\i test/regress/begin.sql

CREATE EXTENSION citext SCHEMA helper;
CREATE EXTENSION ltree SCHEMA helper;
CREATE TYPE mood AS ENUM ('sad', 'glad');
CREATE TYPE address AS (street text, number numeric);
CREATE DOMAIN code AS citext CHECK (VALUE <> '');
CREATE TYPE float_range AS RANGE (subtype = float8);

-- Loads one key, the same again, another, and then both.  The types' schema is off the search_path meanwhile.
CREATE FUNCTION respell(type text, first text, second text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    counts text;
BEGIN
    DROP TABLE IF EXISTS keyed, history;
    EXECUTE format('CREATE TABLE keyed AS SELECT 0 AS v, %L::%s AS id', first, type);
    CREATE TABLE history (LIKE keyed, start_date date, end_date date);
    SET LOCAL search_path = scratch, public;
    PERFORM zipper_merge('history', 'keyed', helper.jan(1), key => 'id');
    counts := zipper_merge('history', 'keyed', helper.jan(2));
    EXECUTE format('UPDATE keyed SET id = %L', second);
    counts := counts || zipper_merge('history', 'keyed', helper.jan(3));
    SET LOCAL search_path = scratch, helper, public;
    EXECUTE format('INSERT INTO keyed VALUES (0, %L)', first);
    RETURN counts || ' ' || refused_code($call$SELECT zipper_merge('history', 'keyed', jan(4))$call$);
END $$;

-- Equal but spelled otherwise: an update of one key, and together a duplicate.
SELECT type, respell(type, first, second) FROM (VALUES
    ('numeric', '1.0', '1.00'), ('double precision', '0', '-0'), ('interval', '1 day', '24 hours'),
    ('bpchar', 'a', 'a '), ('jsonb', '[1.0]', '[1.00]'), ('numeric[]', '{1.0}', '{1.00}'),
    ('citext', 'Ann', 'ANN'), ('code', 'Ann', 'ANN'), ('citext[]', '{Ann}', '{ANN}'),
    ('address', '(High,1.0)', '(High,1.00)')) keys (type, first, second);

-- Different: one key deleted and another inserted.
SELECT type, respell(type, first, second) FROM (VALUES
    ('text', 'Ann', 'ANN'), ('text COLLATE "POSIX"', 'a', 'a '), ('ltree', 'a.b', 'a.c'), ('mood', 'sad', 'glad'),
    ('mood[]', '{sad}', '{sad,sad}'), ('address', '(High,)', '(,1)'), ('address', '(,)', '(,1)'),
    ('float_range', '[1,2)', '[1,2]')) keys (type, first, second);

-- The history's equality decides, not the source's.
DROP TABLE history;
CREATE TABLE history (id citext, v text, start_date date, end_date date);
CREATE TABLE mails (id text, v text);
INSERT INTO mails VALUES ('ann@example.com', 'a');
SELECT * FROM zipper_merge('history', 'mails', jan(1), key => 'id');
UPDATE mails SET id = 'Ann@example.com';
SELECT * FROM zipper_diff('history', 'mails', jan(2));
SELECT zipper_merge('history', 'mails', jan(2)), chains();
-- A correction may change the key's spelling in place.
UPDATE mails SET id = 'ANN@example.com';
SELECT zipper_merge('history', 'mails', jan(2)), chains();

-- The same types as values.  A composite of NULLs is not NULL.
CREATE TABLE profile (id integer PRIMARY KEY, nick citext, feeling mood, home address, homes address[], tag code, span float_range);
INSERT INTO profile SELECT n, 'ann', 'sad', NULL, '{"(High,1)"}', 'x', '[1,2)' FROM generate_series(0, 6) n;
SELECT zipper_create('profile_history', 'profile');
SELECT * FROM zipper_merge('profile_history', 'profile', jan(1));
UPDATE profile SET nick = 'Ann' WHERE id = 1;
UPDATE profile SET feeling = 'glad' WHERE id = 2;
UPDATE profile SET home = '(,)' WHERE id = 3;
UPDATE profile SET homes = '{"(High,1.0)"}' WHERE id = 4;
UPDATE profile SET tag = 'X' WHERE id = 5;
UPDATE profile SET span = '[1,2]' WHERE id = 6;
SELECT key, changed_columns FROM zipper_diff('profile_history', 'profile', jan(2)) ORDER BY key;
SELECT zipper_merge('profile_history', 'profile', jan(2)), zipper_merge('profile_history', 'profile', jan(3));

-- Source and history may differ in collation.
CREATE TABLE posix_source (id text COLLATE "POSIX", v text COLLATE "POSIX");
CREATE TABLE c_history (id text COLLATE "C", v text COLLATE "C", start_date date, end_date date);
INSERT INTO posix_source VALUES ('a', 'b');
SELECT zipper_merge('c_history', 'posix_source', jan(1), key => 'id'), zipper_merge('c_history', 'posix_source', jan(2));

-- A nondeterministic collation.  A server built without ICU has none, so this asserts and prints nothing.
DO $$
BEGIN
    IF EXISTS (SELECT FROM pg_collation WHERE collprovider = 'i' AND collname <> 'unicode') THEN
        CREATE COLLATION caseless (provider = icu, locale = '@colStrength=secondary', deterministic = false);
        ASSERT respell('text COLLATE caseless', 'Ann', 'ANN') = '(0,0,0,1)(0,1,0,0) ERROR 21000';
        ASSERT respell('text COLLATE caseless', 'Ann', 'Bo') = '(0,0,0,1)(1,0,1,0) NOT REFUSED';
    END IF;
END $$;

\i test/regress/end.sql
