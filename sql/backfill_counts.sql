-- A backfill counts and guards each date as if the dates before it had been merged one by one.
\i test/regress/begin.sql

CREATE TABLE days (id integer, v text, dt date);

-- After the correction the key holds b, from the backfill's first date.  So going back to a is an update.
CALL new_history();
SELECT chains FROM load(1, '1:a');
CALL fill_source('1:fixed');
SELECT * FROM zipper_correct('history', 'source', jan(3), jan(3));
INSERT INTO days VALUES (1, 'b', jan(2)), (1, 'a', jan(4));
CALL zipper_backfill('history', 'days', 'dt');
SELECT updated, unchanged FROM zipper_loads WHERE history = 'history'::regclass AND date = jan(4);
SELECT chains();

-- The 2nd is merged again, and lacks two of the three keys that the same call brings for the 1st.
CALL new_history();
SELECT chains FROM load(2, '1:a 4:a');
DELETE FROM days;
INSERT INTO days VALUES (1, 'a', jan(1)), (2, 'a', jan(1)), (3, 'a', jan(1)), (1, 'a', jan(2));
SELECT refused($$CALL zipper_backfill('history', 'days', 'dt', max_delete_ratio => 0.5)$$);

\i test/regress/end.sql
