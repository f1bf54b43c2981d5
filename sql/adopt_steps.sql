-- Inclusive ends with a time of day: new ones lie as far before the next start as adopted ones do.
\i test/regress/begin.sql

CREATE PROCEDURE keep(period_type text, versions text) LANGUAGE plpgsql AS $$
BEGIN
    DROP TABLE IF EXISTS history CASCADE;
    EXECUTE format('CREATE TABLE history (id integer, v text, start_date %s, end_date %1$s)', period_type);
    EXECUTE 'INSERT INTO history VALUES ' || versions;
END $$;
-- Merges 1:z, and shows the end that b gets.
CREATE FUNCTION close_b(at text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    CALL fill_source('1:z');
    PERFORM zipper_merge('history', 'source', at, key => 'id');
    ASSERT NOT EXISTS (SELECT FROM zipper_check('history', strict => true)), 'the check finds faults';
    RETURN (SELECT end_date::text FROM history WHERE v = 'b');
END $$;

-- The steps are a second, a millisecond, SQL Server's three, and a microsecond.
CREATE FUNCTION carry_on(period_type text, step interval) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    CALL keep(period_type, format($sql$(1, 'a', '2024-01-01 08:00', %L), (1, 'b', '2024-01-02 09:30', NULL)$sql$,
                                  timestamp '2024-01-02 09:30' - step));
    RETURN close_b('2024-01-05');
END $$;
SELECT carry_on('timestamp', step) FROM unnest('{1 s, 1 ms, 3 ms, 1 us}'::interval[]) step;
SELECT carry_on('timestamptz', '1 ms');

-- Ends at midnight, of versions that are whole days.
CALL keep('timestamp', $$(1, 'a', jan(1), jan(2)), (1, 'b', jan(3), NULL)$$);
SELECT close_b('2024-01-06');  -- the 5th
SELECT refused($$SELECT zipper_register('history', grain => 'hour')$$);

-- Where ends take in a day in both ways, they are read so, and new ones are at 23:59:59.
CALL keep('timestamp', $$(1, 'a', jan(1), jan(1)), (1, 'a2', jan(2), '2024-01-02 23:59:59'), (1, 'b', jan(3), NULL)$$);
SELECT close_b('2024-01-06');
SELECT zipper_create_views('history');
SELECT at, (SELECT v FROM history_at(at)) FROM unnest('{2024-01-01 18:00, 2024-01-02 00:00, 2024-01-02 23:59:59.5, 2024-01-03}'::timestamptz[]) at;  -- a a2 a2 b
SELECT refused($$SELECT zipper_register('history', grain => 'hour')$$);

-- Once they have one step, the grain can be finer, and the loads stay.
UPDATE history SET end_date = '2024-01-01 23:59:59' WHERE v = 'a';
SELECT zipper_register('history', grain => 'hour');
CALL fill_source('1:y');
SELECT * FROM zipper_merge('history', 'source', '2024-01-06 10:00');
SELECT end_date FROM history WHERE v = 'z';  -- 09:59:59
SELECT count(*) FROM zipper_loads;  -- 2

-- A version of a millisecond would end before it starts.
SELECT refused($$SELECT zipper_register('history', grain => 'millisecond')$$);
UPDATE history SET end_date = end_date + interval '999 ms';
SELECT zipper_register('history', grain => 'millisecond');
CALL fill_source('1:x');
SELECT * FROM zipper_merge('history', 'source', '2024-01-06 10:00:00.001');
SELECT start_date, end_date FROM history WHERE v = 'y';  -- both 10:00:00
SELECT count(*) FROM zipper_check('history', strict => true);

-- With one step, an end at midnight or in a day's last second is like any other.
CALL keep('timestamp', $$(1, 'a', '2024-01-01 08:00', '2024-01-01 23:59:59.499'), (1, 'a2', '2024-01-01 23:59:59.5', '2024-01-03'),
                         (1, 'b', '2024-01-03 00:00:00.001', NULL)$$);
SELECT close_b('2024-01-05'), zipper_create_views('history');
SELECT day, rows_of(format('SELECT v FROM history_as_of(jan(%s))', day)) FROM generate_series(1, 3) day;  -- a2 a2 b

-- At a finer grain, so is one that no version follows.  If one starts a day later, force must decide.
CALL keep('timestamp', $$(1, 'a', '2024-01-01 08:00', '2024-01-02 00:00'), (1, 'a2', '2024-01-04 07:00', '2024-01-04 12:59:59'),
                         (1, 'b', '2024-01-04 13:00', NULL)$$);
SELECT zipper_register('history', key => 'id', grain => 'second'), zipper_create_views('history');
SELECT valid_until FROM history_periods WHERE v = 'a';  -- 00:00:01
SELECT zipper_unregister('history');
UPDATE history SET start_date = jan(3) WHERE v = 'a2';
SELECT refused_code($$SELECT zipper_register('history', key => 'id', grain => 'second')$$);
SELECT zipper_register('history', key => 'id', grain => 'second', force => true);
SELECT valid_until FROM history_periods WHERE v = 'a';  -- 00:00:01

-- Ends a second before the hour show their step, though nothing touches them.
CALL keep('timestamp', $$(2, 'x', '2024-01-01 08:00', '2024-01-01 09:59:59'), (1, 'b', '2024-01-01 08:00', NULL)$$);
SELECT zipper_register('history', key => 'id', grain => 'hour', end_inclusive => true);
SELECT close_b('2024-01-01 15:00');  -- 14:59:59

-- In a new table the step is one grain, which adoption finds again.
CALL new_history($$grain => 'hour', end_inclusive => true$$);
CALL fill_source('1:a');
SELECT * FROM zipper_merge('history', 'source', '2024-01-01 08:00');
CALL fill_source('1:b');
SELECT * FROM zipper_merge('history', 'source', '2024-01-01 10:00');
SELECT refused_code($$SELECT zipper_register('history', grain => 'minute')$$);
SELECT zipper_unregister('history'), zipper_register('history', grain => 'hour');
SELECT close_b('2024-01-01 15:00');  -- 14:00

-- At a finer grain, a range of days holds every version that was valid at any time in it.
CALL fill_source('1:y');
SELECT * FROM zipper_merge('history', 'source', '2024-01-02 00:00');
CALL fill_source('1:x');
SELECT * FROM zipper_merge('history', 'source', '2024-01-02 01:00');
SELECT day, rows_of(format('SELECT v FROM history_between(jan(%s), jan(%1$s))', day)) FROM generate_series(1, 3) day;  -- a b z; x y; x

-- Times as text keep their spelling too.
CALL keep('text', $$(1, 'a', '2024-01-01 08:00:00', '2024-01-02 09:29:59'), (1, 'b', '2024-01-02 09:30:00', '9999-12-31 23:59:59')$$);
SELECT zipper_register('history', key => 'id', grain => 'second'), zipper_create_views('history');
SELECT close_b('2024-01-02 17:45:10');
SELECT at, (SELECT v FROM history_at(at)) FROM unnest('{2024-01-02 09:29:59.5, 2024-01-02 09:30, 2024-01-02 17:45:10, infinity}'::timestamptz[]) at;  -- a b z z
SELECT v, valid_from, valid_until FROM history_periods ORDER BY 2;
CALL keep('varchar(23)', $$(1, 'a', '2024-01-01T08:00:00.000', '2024-01-02T09:30:00.250'), (1, 'b', '2024-01-02T09:30:00.250', '9999-12-31')$$);
SELECT close_b('2024-01-05'), zipper_create_views('history');
SELECT day, rows_of(format('SELECT v FROM history_as_of(jan(%s))', day)) FROM generate_series(1, 5) day;  -- a b b b z

-- A key that was absent for one grain shows no step, but only force says so.
CALL keep('timestamp', $$(1, 'a', '2024-01-01', '2024-01-02 09:29:59.998'), (1, 'b', '2024-01-02 09:30', '9999-12-31')$$);
SELECT refused_code($$SELECT zipper_register('history', key => 'id', grain => 'millisecond', end_inclusive => true)$$);
SELECT zipper_register('history', key => 'id', grain => 'millisecond', end_inclusive => true, force => true);
CALL fill_source('1:z');
SELECT FROM zipper_merge('history', 'source', '2024-01-02 17:45:10');
SELECT end_date FROM history WHERE v = 'b';  -- 17:45:09.999
CALL keep('timestamp', $$(1, 'a', '2024-01-01', '2024-01-02 09:29:59.99'), (1, 'b', '2024-01-02 09:30', '9999-12-31')$$);
SELECT refused_code($$SELECT zipper_register('history', key => 'id', grain => 'millisecond', end_inclusive => true, force => true)$$);

\i test/regress/end.sql
