-- Heap and append-optimized tables, partitioned or not, as history and as source.
\i test/regress/begin.sql

\i test/regress/layouts.sql

-- Every line ends (180,0,0,0)(20,40,20,120)(20,40,20,120)(20,40,0,120)(60,40) versions 300, wrong 0, faults 0.
CREATE VIEW kinds (storage) AS VALUES ('heap'), ('ao_row'), ('ao_column');
SELECT history.storage, feed.storage,
       play_layout(format('USING %s DISTRIBUTED BY (id)', history.storage), format('USING %s DISTRIBUTED BY (id)', feed.storage))
FROM kinds history, kinds feed ORDER BY 1, 2;

-- Partitioned, in Greenplum's own syntax.
SELECT storage, play_layout(
    format($$USING %s DISTRIBUTED BY (id) PARTITION BY RANGE (end_date)
             (START (date '2024-01-01') END (date '2024-01-05') EVERY (interval '2 days'), DEFAULT PARTITION open_rows)$$, storage),
    format('USING %s DISTRIBUTED BY (id) PARTITION BY RANGE (id) (START (1) END (201) EVERY (100))', storage))
FROM kinds ORDER BY 1;

-- Open rows on the heap, and closed ones compressed in columns.
CALL lay_out('history', 'id integer, v text, start_date date, end_date date', 'PARTITION BY LIST (end_date) DISTRIBUTED BY (id)');
CREATE TABLE history_open PARTITION OF history FOR VALUES IN ('9999-12-31');
CREATE TABLE history_closed PARTITION OF history DEFAULT USING ao_column WITH (compresstype = zlib);
SELECT play_days();

-- zipper_create takes the storage, for partitions too.
CREATE FUNCTION play_created(settings text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    outcome text;
BEGIN
    CALL new_history(settings);
    outcome := play_days();
    RETURN (SELECT string_agg(DISTINCT amname, ' ') FROM pg_class JOIN pg_am ON pg_am.oid = relam
            WHERE relkind = 'r' AND relname LIKE 'history%') || ' ' || outcome;
END $$;
SELECT play_created('');
SELECT play_created(format('storage => %L', storage)) FROM kinds ORDER BY storage;
SELECT play_created(format($$storage => %L, partition_by => 'month', version_column => 'n'$$, storage)) FROM kinds ORDER BY storage;
SELECT refused($$CALL new_history('storage => ''tape''')$$);

-- A table that is append-optimized by default gets no unique index either, unless the call asks for a heap.
SET default_table_access_method = ao_row;
SELECT play_created('');
SELECT count(*) FROM pg_index WHERE indrelid = 'history'::regclass AND indisunique;
CALL new_history($$partition_by => 'month'$$);
SELECT count(*) FROM pg_index WHERE indrelid = 'history'::regclass AND indisunique;
CALL new_history($$storage => 'heap'$$);
SELECT count(*) FROM pg_index WHERE indrelid = 'history'::regclass AND indisunique;
RESET default_table_access_method;

-- New partitions of a user's table are compressed as it is.
CALL lay_out('history', 'id integer, v text, start_date date, end_date date',
             'PARTITION BY RANGE (end_date) USING ao_column WITH (compresstype = zlib, compresslevel = 3) DISTRIBUTED BY (id)');
SELECT zipper_register('history', key => 'id', partition_by => 'year');
SELECT play_days();
SELECT relname, reloptions @> '{compresstype=zlib,compresslevel=3}' FROM pg_class WHERE relkind = 'r' AND relname LIKE 'history%' ORDER BY 1;

-- An append-optimized history takes a new column, and is noticed when truncated.
CALL new_history($$storage => 'ao_column', on_new_column => 'add'$$);
SELECT * FROM load(5, '1:a');
ALTER TABLE source ADD COLUMN extra integer DEFAULT 7;
SELECT * FROM load(6, '1:a');
TRUNCATE history;
SELECT * FROM load(1, '1:b');

-- Greenplum cannot update such a table above READ COMMITTED.
BEGIN ISOLATION LEVEL REPEATABLE READ;
SELECT refused_code($$SELECT load(2, '1:c')$$);
ROLLBACK;

-- Rows without an xmin: a copy from before an erasure is noticed, and the feed mends it.
CREATE FUNCTION replay_over_copy(layout text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    DROP TABLE IF EXISTS history, feed, saved CASCADE;
    EXECUTE 'CREATE TABLE history (id integer, v text, start_date date, end_date date) ' || layout;
    CREATE TABLE feed (id integer, v text, dt date);
    INSERT INTO feed VALUES (1, 'a', jan(1)), (2, 'x', jan(2)), (3, 'y', jan(1));
    PERFORM zipper_apply('history', 'feed', 'dt', key => 'id');
    CREATE TABLE saved AS SELECT * FROM history;
    INSERT INTO feed VALUES (1, 'b', jan(2));
    PERFORM zipper_apply('history', 'feed', 'dt');
    PERFORM zipper_erase('history', '{"id": 3}');
    DELETE FROM feed WHERE id = 3;
    TRUNCATE history;
    INSERT INTO history SELECT * FROM saved;
    PERFORM zipper_apply('history', 'feed', 'dt');
    RETURN chains();
END $$;
SELECT replay_over_copy('USING ao_row DISTRIBUTED BY (id)');  -- 1:a[1,2) 1:b[2,∞) 2:x[2,∞) 3:y[1,∞)
SELECT replay_over_copy('DISTRIBUTED REPLICATED');

\i test/regress/end.sql
