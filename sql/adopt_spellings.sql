-- Every spelling of a period, with either end bound, is read from the rows and then kept.
\i test/regress/begin.sql

\i test/regress/spellings.sql

-- Adopts a[1,3) b[3,∞), loads c on day 9 and then m on day 6, reads each day, and rolls back to day 6.
CREATE FUNCTION carry_on(spelling_number integer, inclusive boolean) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    readings text;
    faults bigint;
BEGIN
    CALL keep_by_hand(spelling_number, inclusive, 1);
    PERFORM zipper_register('kept', key => 'id', start_column => 'since', end_column => 'until');
    PERFORM zipper_create_views('kept');
    CALL fill_source('1:c');
    PERFORM zipper_merge('kept', 'source', jan(9));
    CALL fill_source('1:m');
    PERFORM zipper_merge('kept', 'source', jan(6), allow_past => true);

    SELECT concat_ws(' ',
        (SELECT string_agg(v, '' ORDER BY day) FROM generate_series(0, 10) day JOIN kept_periods
         ON jan(day) >= valid_from AND jan(day) < valid_until),
        (SELECT string_agg(v, '' ORDER BY v) FROM kept_as_of(jan(5))),
        (SELECT string_agg(v, '' ORDER BY v) FROM kept_as_of(jan(6))),
        (SELECT string_agg(v, '' ORDER BY v) FROM kept_between(jan(3), jan(8))),
        (SELECT string_agg(v, '' ORDER BY v) FROM kept_current)) INTO readings;
    ASSERT readings = 'aabbbmmmcc b m bm c', readings;
    SELECT count(*) INTO faults FROM zipper_check('kept', strict => true);
    ASSERT faults = 0, 'the check finds faults';

    PERFORM zipper_rollback('kept', jan(6));
    ASSERT (SELECT end_inclusive = inclusive AND adopted_through = jan(3) FROM zipper_tables), 'the rows were misread';
    RETURN (SELECT string_agg(format('%s(%s, %s)', v, since, coalesce(until::text, 'NULL')), ' ' ORDER BY v) FROM kept WHERE v > 'a')
        || (SELECT ' open_end ' || open_end FROM zipper_tables);
END $$;

-- Exclusive: b from the 3rd to the 6th, and m from the 6th, open.
SELECT type, carry_on(number, false) FROM spellings ORDER BY number;

-- Inclusive: b ends on the 5th.
SELECT type, carry_on(number, true) FROM spellings ORDER BY number;

-- An empty table with text dates takes its spelling from open_end.
CREATE TABLE compact (id integer, v text, start_date varchar(8), end_date varchar(8));
SELECT zipper_register('compact', key => 'id', open_end => '29991231', end_inclusive => true);
CALL fill_source('1:a');
SELECT * FROM zipper_merge('compact', 'source', '2024-02-01');
CALL fill_source('1:b');
SELECT * FROM zipper_merge('compact', 'source', '2024-03-01');
SELECT * FROM compact ORDER BY v;  -- a ends on the leap day

-- Empty tables of other types take the default open end, in their own spelling.
CREATE TABLE numbered (id integer, v text, start_date integer, end_date integer);
CREATE TABLE stamped (id integer, v text, start_date timestamptz, end_date timestamptz);
SELECT zipper_merge('numbered', 'source', jan(1), key => 'id'), zipper_merge('stamped', 'source', jan(1), key => 'id');
SELECT * FROM numbered;
SELECT * FROM stamped;

-- Period columns may be of a domain.
CREATE DOMAIN business_day AS date CHECK (VALUE > '2000-01-01');
CREATE TABLE history (id integer, v text, start_date business_day, end_date business_day);
SELECT * FROM load(1, '1:a', $$key => 'id'$$);
SELECT * FROM load(2, '1:b');

\i test/regress/end.sql
