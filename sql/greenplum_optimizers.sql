-- Reads and calls under GPORCA and under the planner.
\i test/regress/begin.sql

\i test/regress/plans.sql
CALL new_history();
INSERT INTO source SELECT n, 'a' FROM generate_series(1, 5000) n;
SELECT * FROM zipper_merge('history', 'source', jan(1));
UPDATE source SET v = 'b' WHERE id <= 10;
SELECT * FROM zipper_merge('history', 'source', jan(2));
ANALYZE history;

-- The as-of functions are inlined, and work in joins, CREATE TABLE AS and INSERT.
CREATE FUNCTION read_with(gporca text) RETURNS TABLE (question text, answer text) LANGUAGE plpgsql AS $$
DECLARE
    joined text := 'SELECT count(*) FROM source JOIN history_as_of(jan(1)) USING (id, v)';
BEGIN
    PERFORM set_config('optimizer', gporca, true);
    DROP TABLE IF EXISTS export;
    CREATE TABLE export AS SELECT * FROM history_as_of(jan(1)) DISTRIBUTED BY (id);
    INSERT INTO export SELECT * FROM history_between(jan(1), jan(2));
    RETURN QUERY VALUES
        ('lookup', access_path('SELECT * FROM history_as_of(jan(1)) WHERE id = 7')),
        ('window lookup', access_path('SELECT * FROM history_between(jan(1), jan(2)) WHERE id = 7')),
        ('join is inlined', (access_path(joined) <> 'function')::text),
        ('joined, 4990', rows_of(joined)),
        ('exported, 10010', rows_of('SELECT count(*) FROM export'));
END $$;
SELECT * FROM read_with('on');
SELECT * FROM read_with('off');

-- Greenplum moves a function under INSERT or CREATE TABLE AS to a worker, where it cannot run SQL.
CREATE TABLE counts (inserted bigint, updated bigint, deleted bigint, unchanged bigint);
SELECT refused($$INSERT INTO counts SELECT * FROM zipper_merge('history', 'source', jan(3))$$);
SELECT refused($$CREATE TABLE changes AS SELECT * FROM zipper_diff('history', 'source', jan(3))$$);
SELECT refused($$SELECT zipper_merge('history', 'source', jan(id)) FROM source WHERE id = 3$$);
SELECT loaded_days();

\i test/regress/end.sql
