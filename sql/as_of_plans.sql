-- As-of reads are inlined, and use the table's indexes and partitions however it spells its dates.
\i test/regress/begin.sql

\i test/regress/plans.sql
\i test/regress/spellings.sql

-- With the indexes that zipper_create makes, and no hint to the planner.
CALL new_history();
INSERT INTO source SELECT n, 'a' FROM generate_series(1, 5000) n;
SELECT * FROM zipper_merge('history', 'source', jan(1));
ANALYZE history;
SELECT zipper_create_as_of_view('history', jan(1));
SELECT relation, access_path('SELECT * FROM ' || relation || ' WHERE id = 7'), access_path('SELECT * FROM ' || relation)
FROM unnest(ARRAY[$$history_as_of('2024-01-01')$$, 'history_as_of(current_date)', $$history_as_of(current_date - interval '1 day')$$,
                  'history_between(jan(1), jan(9))', 'history_current', 'history_periods', 'history_20240101']) relation;

-- Each bound reaches an index on the bare column.
CREATE FUNCTION access_by(column_name text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    paths text;
BEGIN
    EXECUTE format('CREATE INDEX kept_index ON kept (%I)', column_name);
    paths := concat_ws(', ', access_path('SELECT * FROM kept_as_of(jan(2))', column_name),
                       access_path('SELECT * FROM kept_between(jan(2), jan(3))', column_name));
    DROP INDEX kept_index;
    RETURN paths;
END $$;
CREATE FUNCTION access_for(spelling_number integer) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    CALL keep_by_hand(spelling_number, spelling_number % 2 = 0, 10);
    PERFORM zipper_register('kept', key => 'id', start_column => 'since', end_column => 'until');
    PERFORM zipper_create_views('kept');
    RETURN access_by('since') || ', ' || access_by('until');
END $$;
SET enable_seqscan = off;
SELECT count(*) >= 0 FROM (SELECT set_config(name, 'off', false) FROM pg_settings WHERE name = 'optimizer_enable_tablescan') gporca;
SELECT type, open_end, access_for(number) FROM spellings WHERE number IN (1, 4, 6, 8, 11, 13, 14, 16, 17, 19) ORDER BY number;
RESET enable_seqscan;
SELECT count(*) >= 0 FROM (SELECT set_config(name, 'on', false) FROM pg_settings WHERE name = 'optimizer_enable_tablescan') gporca;

-- Four partitions: versions closed in January, February and March, and the open ones.
CALL new_history($$partition_by => 'month'$$);
SELECT counts FROM load(1, '1:a');
SELECT counts FROM load(15, '1:b');
SELECT counts FROM load(45, '1:c');
SELECT * FROM load(75, '1:d');
SELECT tables_scanned('SELECT * FROM history');  -- 4
SELECT tables_scanned('SELECT * FROM history_current');  -- 1
SELECT tables_scanned($$SELECT * FROM history_as_of('2024-04-10')$$);  -- 1
SELECT tables_scanned($$SELECT * FROM history_as_of('2024-03-10')$$);  -- 2
SELECT tables_scanned($$SELECT * FROM history_between('2024-02-10', '2024-02-20')$$);  -- 3

-- A user's own partitions on a text start date.
CREATE TABLE yearly (id integer, start_date text, end_date text) PARTITION BY RANGE (start_date);
CREATE TABLE yearly_2023 PARTITION OF yearly FOR VALUES FROM ('20230101') TO ('20240101');
CREATE TABLE yearly_2024 PARTITION OF yearly FOR VALUES FROM ('20240101') TO ('20250101');
SELECT zipper_register('yearly', key => 'id', open_end => '99991231', end_inclusive => true);
SELECT zipper_create_views('yearly');
SELECT tables_scanned($$SELECT * FROM yearly_as_of('2023-12-31')$$);  -- 1
SELECT tables_scanned($$SELECT * FROM yearly_as_of('2024-01-01')$$);  -- 2

\i test/regress/end.sql
