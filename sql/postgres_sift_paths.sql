-- The sift takes the fastest path that is safe, and all paths give the same answer.
\set ECHO none
\i sql/include/sift.sql
\set ECHO all

CREATE TABLE items AS SELECT n AS id, md5(n::text) AS label FROM generate_series(1, 20000) n;
CALL load('history', 'items', 'id');
ANALYZE items;
DELETE FROM items WHERE id = 1;
UPDATE items SET label = 'changed' WHERE id = 2;
INSERT INTO items VALUES (0, 'new');

-- Tables are scanned directly, also under a view or in partitions
SELECT * FROM changes('history', 'items');
CREATE VIEW computed AS SELECT id, lower(label) AS label FROM items WHERE id >= 0;
SELECT * FROM changes('history', 'computed');
CREATE TABLE parted (id int, label text) PARTITION BY RANGE (id);
CREATE TABLE parted_low PARTITION OF parted FOR VALUES FROM (0) TO (2);
CREATE TABLE parted_high (label text, id int);
ALTER TABLE parted ATTACH PARTITION parted_high DEFAULT;
INSERT INTO parted TABLE items;
SELECT * FROM changes('history', 'parted');

-- A history that has no statistics yet is scanned too, but a few open rows among many are looked up
SELECT zipper_create('fresh', 'items', key => 'id');
ALTER TABLE fresh SET (autovacuum_enabled = off);
SELECT inserted FROM zipper_merge('fresh', 'items', '2019-12-31');
SELECT * FROM changes('fresh', 'items');
CREATE TABLE few AS SELECT * FROM items WHERE id < 10;
SELECT deleted FROM zipper_merge('fresh', 'few', '2020-01-01', max_delete_ratio => 1);
ANALYZE fresh, few;
SELECT * FROM changes('fresh', 'few');

-- Anything volatile is left to the executor, and runs once for each row
CREATE SEQUENCE calls;
CREATE VIEW counted AS SELECT * FROM items WHERE nextval('calls') > 0;
SELECT * FROM changes('history', 'counted');
SELECT currval('calls');

-- An expression sees no row that a condition rules out
CREATE VIEW guarded AS SELECT id * id / id AS id, label FROM items WHERE id <> 0;
SELECT * FROM changes('history', 'guarded');

-- Spilling: for want of memory, and forced as far as it goes
SET maintenance_work_mem = '1MB';
SELECT * FROM changes('history', 'items');
RESET maintenance_work_mem;
SET zipper.debug_spill = on;
SELECT * FROM changes('history', 'counted');

-- No split can shorten the run of one key
CREATE TABLE skewed AS SELECT 7 AS id, label FROM items;
\set VERBOSITY sqlstate
SELECT count(*) FROM zipper_diff('history', 'skewed', '2020-01-02', mode => 'delta');

-- The file counts against temp_file_limit, and goes with the error
SET temp_file_limit = '64kB';
SELECT count(*) FROM zipper_diff('history', 'items', '2020-01-02');
SELECT count(*) FROM pg_ls_tmpdir();
\set VERBOSITY default
RESET temp_file_limit;
SET zipper.debug_spill = off;

-- Workers: none for small tables, and the leader does it all if none is free
SET max_parallel_workers_per_gather = 2;
SET min_parallel_table_scan_size = '8MB';
SELECT * FROM changes('history', 'items');
SET min_parallel_table_scan_size = 0;
SELECT * FROM changes('history', 'parted');
SET max_parallel_workers = 0;
SELECT * FROM changes('history', 'parted');
RESET max_parallel_workers;

-- Workers take the history, and leave a temporary table or an unsafe function to the leader
CREATE TEMPORARY TABLE staged AS TABLE items;
SELECT * FROM changes('history', 'staged');
CREATE FUNCTION careful(label text) RETURNS text LANGUAGE plpgsql IMMUTABLE PARALLEL UNSAFE AS $$
BEGIN
    RETURN label;
EXCEPTION WHEN OTHERS THEN -- starts a subtransaction, which most versions forbid beside workers
    RAISE;
END
$$;
CREATE VIEW unsafe AS SELECT id, careful(label) AS label FROM items;
SELECT * FROM changes('history', 'unsafe');

-- Workers see what this transaction has written
BEGIN;
UPDATE items SET label = 'uncommitted' WHERE id = 19999;
SELECT * FROM changes('history', 'items');
ROLLBACK;

DROP SCHEMA sift CASCADE;
