-- Columns with a role: ignored, overwritten, the current flag and the version counter.
\i test/regress/begin.sql

\set past '''allow_past => true'''
ALTER TABLE source ADD COLUMN note text DEFAULT 'first';
\set noted '$$id || '':'' || v || ''/'' || coalesce(note, ''NULL'')$$'

-- An ignored column never causes a version, and is stored when one opens.
CALL new_history($$ignore_columns => 'note'$$);
SELECT counts FROM load(1, '1:a 2:x');
ALTER TABLE source ALTER note SET DEFAULT 'second';
SELECT counts FROM load(2, '1:a 2:x');  -- 0 0 0 2
SELECT counts FROM load(3, '1:b 2:x');
SELECT chains('history', :noted);  -- 1:a/first 1:b/second 2:x/first
SELECT tracked_columns FROM zipper_tables;

-- Nor does it keep a version from being rejoined.
SELECT counts FROM load(3, '1:a 2:x');
SELECT chains('history', :noted);  -- 1:a/first 2:x/first

-- Once it is no longer ignored, it is tracked.
SELECT zipper_register('history', ignore_columns => '');
SELECT counts FROM load(4, '1:a 2:x');  -- 0 2 0 0

-- The history need not have an ignored column, but a name that neither side has is a mistake.
DROP TABLE history CASCADE;
CREATE TABLE history (id integer, v text, start_date date, end_date date);
SELECT zipper_register('history', key => 'id', ignore_columns => 'note');
SELECT * FROM load(1, '1:a');
SELECT zipper_register('history', ignore_columns => 'note, etl_ts');
SELECT refused_load(2, '1:a');
SELECT refused($$SELECT zipper_register('history', ignore_columns => 'etl_time', source => 'source')$$);

-- An overwritten column is updated in the open version, which counts as unchanged.
ALTER TABLE source ALTER note SET DEFAULT 'first';
CALL new_history($$overwrite_columns => 'note'$$);
SELECT counts FROM load(1, '1:a 2:x');
ALTER TABLE source ALTER note SET DEFAULT 'second';
SELECT counts FROM load(3, '1:b 2:x');  -- 0 1 0 1
SELECT chains('history', :noted);  -- 1:a/first 1:b/second 2:x/second
ALTER TABLE source ALTER note SET DEFAULT NULL;
SELECT counts FROM load(5, '2:x', $$mode => 'delta'$$);  -- 0 0 0 1
SELECT chains('history', :noted);  -- 1:b/second 2:x/NULL

-- A rollback does not restore it.
SELECT * FROM zipper_rollback('history', jan(3));
SELECT chains('history', :noted);

-- A late day leaves the open version with the latest date's value, also when it makes an earlier row the open one.
ALTER TABLE source ALTER note SET DEFAULT 'late';
SELECT counts FROM load(1, '1:b 2:x', :past);
SELECT chains('history', :noted);  -- 1:b/second[1,∞) 2:x/NULL[1,∞)
SELECT counts FROM load(2, '1:c 2:x', :past);
SELECT chains('history', :noted);  -- 1:b/second[1,2) 1:c/late[2,3) 1:b/second[3,∞)

-- A rerun that takes a change back reopens the earlier row, with the day's value.
ALTER TABLE source ALTER note SET DEFAULT 'rerun';
SELECT counts FROM load(3, '1:c 2:x');
SELECT chains('history', :noted);  -- 1:c/rerun[2,∞) 2:x/rerun[1,∞)
ALTER TABLE source DROP COLUMN note;

-- The flag and the counter stay right through every kind of change.
CALL new_history($$current_column => 'is_current', version_column => 'version'$$);
CREATE FUNCTION numbered(day integer, pairs text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    PERFORM load(day, pairs, 'allow_past => true');
    RETURN chains('history', $label$id || ':' || v || version || CASE WHEN is_current THEN '*' ELSE '' END$label$);
END $$;
SELECT numbered(2, '1:a 2:x');
SELECT numbered(4, '1:a');  -- 2:x1, no longer current
SELECT numbered(6, '1:c 2:x');  -- 1:a1 1:c2* 2:x1 2:x2*
SELECT numbered(3, '1:b 2:x');  -- 1:a1 1:b2 1:a3 1:c4*
SELECT numbered(1, '1:z 2:w');  -- 1:z1 1:a2 1:b3 1:a4 1:c5* 2:w1 2:x2 2:x3*
SELECT numbered(3, '1:a 2:x');  -- 1:z1 1:a2 1:c3*
SELECT numbered(4, '1:a 2:x');  -- 2:w1 2:x2*
SELECT numbered(6, '1:a 2:y');  -- 1:z1 1:a2* 2:w1 2:x2 2:y3*
SELECT * FROM zipper_rollback('history', jan(4));
SELECT id, v, version, is_current FROM history ORDER BY id, start_date;
SELECT count(*) FROM zipper_check('history');

-- The flag is spelled as its type suggests.
CREATE FUNCTION flags(type text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    DROP TABLE history CASCADE;
    EXECUTE format('CREATE TABLE history (id integer, v text, start_date date, end_date date, flag %s)', type);
    PERFORM zipper_register('history', key => 'id', current_column => 'flag');
    PERFORM load(1, '1:a'), load(2, '1:b');
    RETURN chains('history', 'flag');
END $$;
SELECT type, flags(type) FROM unnest('{boolean,smallint,integer,numeric(1),char(1),text}'::text[]) type;
SELECT refused($$SELECT flags('date')$$);

-- Adopted text flags of 0 and 1 carry on so, and wrong flags or numbers are not adopted.
DROP TABLE history;
CREATE TABLE history (id integer, v text, start_date date, end_date date, flag char(1), n smallint);
INSERT INTO history VALUES (1, 'a', jan(1), jan(2), '1', 1), (1, 'b', jan(2), '9999-12-31', '1', 2);
SELECT refused($$SELECT zipper_register('history', key => 'id', current_column => 'flag', version_column => 'n')$$);
UPDATE history SET flag = '0' WHERE v = 'a';
SELECT zipper_register('history', key => 'id', current_column => 'flag', version_column => 'n');
SELECT counts FROM load(3, '1:c');
SELECT v, flag, n FROM history ORDER BY v;

\i test/regress/end.sql
