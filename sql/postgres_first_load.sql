-- A large first load builds the indexes afterwards, where that is safe.
\i test/regress/begin.sql

INSERT INTO source SELECT n, 'v' || n FROM generate_series(1, 11000) n;

-- Loads the source, and tells whether the indexes got new files.
CREATE FUNCTION first_load(OUT inserted bigint, OUT rebuilt boolean) LANGUAGE plpgsql AS $$
DECLARE
    files oid[] := ARRAY(SELECT pg_relation_filenode(indexrelid) FROM pg_index WHERE indrelid = 'history'::regclass);
BEGIN
    SELECT m.inserted INTO inserted FROM zipper_merge('history', 'source', jan(1)) m;
    SELECT bool_or(pg_relation_filenode(indexrelid) <> ALL (files)) INTO rebuilt
    FROM pg_index WHERE indrelid = 'history'::regclass;
END $$;

CREATE FUNCTION found_by_index(condition text) RETURNS text LANGUAGE sql SET enable_seqscan = off
AS $$ SELECT rows_of('SELECT count(*) FROM history WHERE ' || condition) $$;

-- Every index has every row, and still enforces what it did
CALL new_history();
CREATE INDEX ON history (upper(v)) WHERE id > 5;
SELECT * FROM first_load();
SELECT found_by_index('id > 0'), found_by_index($$end_date = '9999-12-31'$$), found_by_index($$upper(v) > '' AND id > 5$$);
SELECT refused_code('INSERT INTO history SELECT * FROM history WHERE id = 11000');

-- A breach among the last rows is still an error, and leaves the indexes whole
CALL new_history();
CREATE UNIQUE INDEX ON history ((least(id, 10999)));
SELECT refused_code('SELECT first_load()');
SELECT found_by_index('id > 0');

-- So it is in the partitions of an empty history, each of which gets its own rows
CREATE TABLE days AS
SELECT id, 'v' || CASE WHEN id <= 3 THEN month ELSE 1 END AS v, make_date(2020, month, 1) AS dt
FROM source, generate_series(1, 3) month;
SELECT zipper_create('monthly', 'days', key => 'id', date_column => 'dt', partition_by => 'month');
SELECT pg_relation_filenode('monthly_open_pkey') AS old_file \gset
BEGIN;
CALL zipper_backfill('monthly', 'days');
COMMIT;
SELECT tableoid::regclass, min(end_date), max(end_date), count(*) FROM monthly GROUP BY 1 ORDER BY 2;
SELECT pg_relation_filenode('monthly_open_pkey') <> :old_file AS rebuilt;
SELECT refused_code('INSERT INTO monthly SELECT * FROM monthly WHERE id = 11000');

-- A partition's own check applies, a row with no partition is refused, and columns may lie otherwise
CREATE TABLE halves (id integer, v text, start_date date, end_date date) PARTITION BY RANGE (id);
CREATE TABLE lower_half PARTITION OF halves (CONSTRAINT low CHECK (id < 10)) FOR VALUES FROM (1) TO (5000);
SELECT zipper_register('halves', key => 'id');
SELECT refused($$SELECT zipper_merge('halves', 'source', jan(1))$$);
ALTER TABLE lower_half DROP CONSTRAINT low;
TRUNCATE halves;
SELECT refused($$SELECT zipper_merge('halves', 'source', jan(1))$$);
TRUNCATE halves;
CREATE TABLE upper_half (end_date date, start_date date, v text, id integer);
ALTER TABLE halves ATTACH PARTITION upper_half DEFAULT;
SELECT inserted FROM zipper_merge('halves', 'source', jan(1));
SELECT * FROM halves WHERE id IN (4999, 5000) ORDER BY id;

-- The loader need not own the history
CALL new_history();
CREATE ROLE regress_first_loader;
GRANT USAGE ON SCHEMA scratch, helper TO regress_first_loader;
GRANT SELECT ON source TO regress_first_loader;
GRANT SELECT, UPDATE, DELETE ON history TO regress_first_loader;
SET ROLE regress_first_loader;
SELECT refused_code('SELECT first_load()');
RESET ROLE;
GRANT INSERT ON history TO regress_first_loader;
SET ROLE regress_first_loader;
SELECT * FROM first_load();
SELECT found_by_index('id > 0');
RESET ROLE;

-- Not while a cursor reads an index
CALL new_history();
BEGIN;
SET LOCAL enable_seqscan = off;
DECLARE reading CURSOR FOR SELECT * FROM history ORDER BY id;
SELECT * FROM first_load();
COMMIT;
SELECT found_by_index('id > 0');

-- Not if an index is invalid, which it must stay
CALL new_history();
CREATE INDEX unfinished ON history (v);
UPDATE pg_index SET indisvalid = false WHERE indexrelid = 'unfinished'::regclass;
SELECT * FROM first_load();
SELECT indisvalid FROM pg_index WHERE indexrelid = 'unfinished'::regclass;

-- Not under SERIALIZABLE, nor for a few rows, nor once the history has rows
CALL new_history();
BEGIN ISOLATION LEVEL SERIALIZABLE;
SELECT * FROM first_load();
COMMIT;
CALL new_history();
BEGIN;
DELETE FROM source WHERE id > 100;
SELECT * FROM first_load();
ROLLBACK;
SELECT * FROM first_load();

DROP OWNED BY regress_first_loader;
DROP ROLE regress_first_loader;
\i test/regress/end.sql
