-- zipper_rollback, which prints as removed | reopened.
\i test/regress/begin.sql

-- Undoing two days.
CALL new_history();
SELECT * FROM load(1, '1:a');
SELECT * FROM load(2, '1:bad 2:x');
SELECT * FROM load(3, '1:c 2:x');
\pset tuples_only off
SELECT * FROM zipper_rollback('history', jan(1));  -- 3 1
\pset tuples_only on
SELECT chains(), loaded_days();  -- only 1:a[1,∞)
SELECT latest_date FROM zipper_tables;

-- The undone days are new days again.
SELECT * FROM load(2, '1:b');
SELECT loaded_days();

-- With nothing to undo, nothing changes.
SELECT * FROM zipper_rollback('history', jan(2));
SELECT * FROM zipper_rollback('history', jan(30));
SELECT chains(), loaded_days();

-- With inclusive ends, a row that ends on the kept day was closed after it, and one that ends before was not.
CALL new_history('end_inclusive => true');
SELECT * FROM load(1, '1:a');
SELECT * FROM load(2, '1:b');
SELECT * FROM load(3, '1:c 2:x');
SELECT * FROM zipper_rollback('history', jan(2));  -- 2 1
SELECT chains();  -- 1:a[1,1] 1:b[2,∞]

-- Later deletes are undone and earlier ones are not.  The kept date need not be a loaded one.
CALL new_history();
SELECT * FROM load(1, '1:a 2:x 3:y');
SELECT * FROM load(3, '1:a 2:x');
SELECT * FROM load(5, '1:a');
SELECT * FROM load(6, '2:z', $$mode => 'delta'$$);
SELECT * FROM zipper_rollback('history', jan(4));  -- 1 1
SELECT chains(), loaded_days();  -- 1:a[1,∞) 2:x[1,∞) 3:y[1,3)

-- The undone delta no longer takes away the default mode.
SELECT * FROM load(4, '1:a 2:x');

-- A late day is kept or undone by its date, not by when it came.
SELECT * FROM load(2, '1:b 2:x', 'allow_past => true');
SELECT * FROM zipper_rollback('history', jan(2));  -- 1 1
SELECT chains(), loaded_days();  -- 1:a[1,2) 1:b[2,∞) 2:x[1,∞) 3:y[1,2)

-- Undoing the first load needs force, and leaves the table registered.
SELECT refused($$SELECT zipper_rollback('history', jan(0))$$);
SELECT * FROM zipper_rollback('history', jan(0), force => true);  -- 4 0
SELECT chains(), loaded_days();
SELECT key, latest_date FROM zipper_tables;
SELECT * FROM load(1, '7:q');

-- What was purged stays gone.
CALL new_history($$on_delete => 'purge'$$);
SELECT * FROM load(1, '1:a 2:x');
SELECT * FROM load(2, '1:b');
SELECT * FROM zipper_rollback('history', jan(1));
SELECT chains();  -- 1:a[1,∞)

-- A history that is thus left empty is not taken for a truncated one.
SELECT * FROM load(2, '', 'max_delete_ratio => 1');
SELECT * FROM zipper_rollback('history', jan(1));
SELECT refused_code($$SELECT load(0, '1:a')$$), loaded_days();  -- day 1 still counts

-- Undoing adopted rows needs force, and moves adopted_through back.
DROP TABLE history CASCADE;
CREATE TABLE history (id integer, v text, start_date date, end_date date);
INSERT INTO history VALUES (1, 'a', jan(1), jan(5)), (1, 'b', jan(5), '9999-12-31');
SELECT * FROM load(7, '1:c', $$key => 'id'$$);
SELECT * FROM zipper_rollback('history', jan(5));  -- 1 1
SELECT refused($$SELECT zipper_rollback('history', jan(3))$$);
SELECT * FROM zipper_rollback('history', jan(3), force => true);  -- 1 1
SELECT chains();
SELECT adopted_through, latest_date FROM zipper_tables;  -- the 3rd, twice
SELECT * FROM load(4, '1:d');
SELECT * FROM zipper_rollback('history', jan(0), force => true);  -- 2 0
SELECT chains();
SELECT adopted_through, latest_date FROM zipper_tables;

\i test/regress/end.sql
