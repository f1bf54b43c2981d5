-- Writes come in an order that the history's unique indexes, exclusion constraints and foreign keys accept.
\i test/regress/begin.sql

CREATE EXTENSION btree_gist SCHEMA helper;
CREATE TABLE history (
    row_id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id integer NOT NULL, v text, start_date date NOT NULL, end_date date NOT NULL,
    is_current boolean NOT NULL, version integer NOT NULL CHECK (version > 0),
    CHECK (start_date < end_date), CHECK (is_current = (end_date = '9999-12-31')),
    UNIQUE (id, start_date), UNIQUE (id, end_date), UNIQUE (id, version),
    EXCLUDE USING gist (id WITH =, daterange(start_date, end_date) WITH &&));
CREATE UNIQUE INDEX ON history (id) WHERE is_current;
CREATE UNIQUE INDEX ON history (id) WHERE end_date = '9999-12-31';
SELECT zipper_register('history', key => 'id', current_column => 'is_current', version_column => 'version');
CREATE FUNCTION numbered(day integer, pairs text) RETURNS text LANGUAGE sql AS $$
    SELECT load(day, pairs, 'allow_past => true, max_delete_ratio => 1');
    SELECT chains('history', 'v || version');
$$;

SELECT numbered(2, '1:a');
SELECT numbered(4, '1:a');
SELECT numbered(6, '1:c');
SELECT numbered(7, '1:d');
SELECT numbered(8, '1:e');  -- a1 c2 d3 e4
SELECT numbered(8, '1:d');  -- reopens d
SELECT numbered(8, '1:e');
SELECT numbered(3, '1:b');  -- a split moves the later numbers up by two
SELECT numbered(1, '1:z');  -- and a new first version by one
SELECT numbered(3, '1:a');  -- a rejoin moves them down
SELECT numbered(6, '1:d');  -- d starts earlier, where c was
SELECT numbered(4, '1:d');  -- d starts earlier, and a ends earlier
SELECT numbered(6, '');  -- a hole in d
SELECT numbered(1, '');  -- z goes
SELECT numbered(6, '1:d');  -- a1[2,4) d2[4,8) e3[8,∞)
SELECT count(*) FROM zipper_check('history', strict => true);

-- Facts point at versions, and survive corrections of them.
CREATE TABLE fact (row_id bigint REFERENCES history);
INSERT INTO fact SELECT row_id FROM history WHERE v = 'e';
SELECT numbered(8, '1:f');
SELECT numbered(9, '1:g');
SELECT v, start_date, end_date FROM fact JOIN history USING (row_id);  -- f

-- A version that a fact points at cannot be removed, by a rerun or by a rollback.
SELECT * FROM zipper_rollback('history', jan(8));
SELECT refused_code($$SELECT numbered(8, '1:d')$$), refused_code($$SELECT zipper_rollback('history', jan(7))$$);
SELECT chains();

-- The history's own foreign keys are checked, also on a first load.
CREATE TABLE allowed (v text PRIMARY KEY);
INSERT INTO allowed VALUES ('a');
DROP TABLE history CASCADE;
CREATE TABLE history (id integer, v text REFERENCES allowed, start_date date, end_date date);
SELECT refused_code($$SELECT load(1, '1:b', 'key => ''id''')$$);
SELECT * FROM load(1, '1:a', $$key => 'id'$$);

-- A value that is unique among the open rows may pass from one key to another.
DROP TABLE history;
CREATE TABLE history (id integer, v text, start_date date, end_date date);
CREATE UNIQUE INDEX ON history (v) WHERE end_date = '9999-12-31';
SELECT * FROM load(1, '1:a 2:b', $$key => 'id'$$);
SELECT * FROM load(2, '1:b 2:a');
SELECT * FROM load(2, '1:a 2:b');

\i test/regress/end.sql
