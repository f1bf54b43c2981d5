-- zipper_correct gives some keys other values for a range of time, and leaves all else.
\i test/regress/begin.sql
\i test/regress/events.sql

CALL new_history($$version_column => 'number'$$);
SELECT apply('1:a@1 1:b@5 1:c@9 2:x@1');
SELECT first, last, try_calls(ARRAY[format('correct(%L, %L, %L)', first, last, spelled)])
FROM (VALUES ('2', '3', '1:z'), ('3', '6', '1:z'), ('5', '8', '1:a'), ('3', NULL, '1:z'), ('0', '20', '1:-'),
             ('4', '4', '1:- 3:p'), ('12', '13', '1:z')) corrections (first, last, spelled);

-- Keys are counted by whether anything in the range changed.
BEGIN;
SELECT correct('2', '6', '1:a 2:x');
ROLLBACK;

-- The values may be the history's own, of another time.
CREATE VIEW good_day AS SELECT * FROM history_as_of(jan(4));
SELECT try_calls(ARRAY[$$zipper_correct('history', 'good_day', jan(5), jan(6))$$]);

-- Rows that come again do not undo it.  A new one counts, until the key's next statement.
SELECT correct('3', '6', '1:z');
SELECT correct('3', '6', '1:z');
SELECT apply('1:a@1 1:b@5 1:c@9'), backfill_events('1:a@1 1:b@5 1:c@9');
SELECT apply('1:d@2 1:e@4');
SELECT apply('1:f@5T12:00');
SELECT rows_of('SELECT mode FROM zipper_loads GROUP BY mode');
SELECT latest_date FROM zipper_tables;

-- It cannot be replayed, so only a forced rollback takes it.
SELECT timeline() FROM zipper_rollback('history', jan(8));
SELECT refused_code($$SELECT zipper_rollback('history', jan(2))$$);
SELECT timeline() FROM zipper_rollback('history', jan(2), force => true);
SELECT apply('1:b@5');

-- A rollback into its range leaves its end, unless an undone statement had a part in what follows.
CALL new_history();
SELECT apply('1:a@1 2:x@1 1:c@9');
SELECT correct('3', '6', '1:z 2:z');
SELECT timeline() FROM zipper_rollback('history', jan(6));  -- both end on the 7th, and c goes
SELECT timeline() FROM zipper_rollback('history', jan(4));  -- the same
SELECT apply('2:y@5');
SELECT refused_code($$SELECT zipper_rollback('history', jan(4))$$);
SET client_min_messages = notice;
SELECT timeline() FROM zipper_rollback('history', jan(4), force => true);  -- key 2 stays z
SET client_min_messages = warning;
SELECT apply('1:b@2');  -- b follows the correction
CALL new_history();
SELECT backfill_snapshots('1:a@1 1:a@5 1:b@9');
SELECT correct('2', '3', '1:z');
SELECT timeline() FROM zipper_rollback('history', jan(2));  -- a, z, a
SELECT backfill_snapshots('1:a@1 1:b@4');
SELECT timeline() FROM zipper_rollback('history', jan(2), force => true);  -- a, z

-- Snapshots: a backfill leaves it standing, on the latest day too.  The next day counts as usual.
CALL new_history();
SELECT backfill_snapshots('1:a@1 2:x@1 1:a@3 2:x@3 1:a@5 2:x@5');
SELECT correct('2', NULL, '1:z 2:-');
SELECT backfill_snapshots('1:a@1 2:x@1 1:a@3 2:x@3 1:a@5 2:x@5');
SELECT backfill_snapshots('1:a@1 2:x@1 1:a@3 2:x@3 1:a@5 2:x@5 1:a@6 2:x@6');
SELECT snapshot('4', '1:b', 'allow_past => true');

-- A reload undoes it, and then the latest day follows the source again, as does the day after a range.
CALL new_history();
SELECT backfill_snapshots('1:a@1 2:x@1 1:a@2 2:x@2') IS NOT NULL, left(correct('2', '2', '1:z'), 9), correct('1', '1', '2:z');
SELECT backfill_snapshots('1:a@1 2:x@1 1:b@2 2:y@2');
SELECT backfill_snapshots('1:a@1 2:x@1 1:b@2 2:y@2', 'reload => true');
SELECT backfill_snapshots('1:a@1 2:x@1 1:c@2 2:y@2');

-- A range that lies ahead stays while the days before it load.
CALL new_history();
SELECT snapshot('1', '1:a 2:x');
SELECT correct('4', '5', '1:z');
SELECT snapshot('2', '1:b 2:x');
SELECT snapshot('7', '1:b 2:x');

-- It is the way to change the time before a plain delta.  The stored options of a feed do not apply to it.
CALL new_history($$mode => 'delta', keep_if_null => '*', grain => 'hour'$$);
SELECT delta('1', '1:a,x'), delta('3', '1:b');
SELECT correct('1T10:30', '1', '1:z');

SELECT refused($$SELECT correct('2', '1', '1:z')$$);
SELECT refused($$SELECT correct('1', '2', '1:y 1:z')$$);
SELECT refused_code($$SELECT correct('1', '2', ':z')$$), refused_code($$SELECT correct(NULL, '2', '1:z')$$);

-- Where deletes purge, an absence in the past would take the key's earlier versions along.
CALL new_history($$on_delete => 'purge'$$);
SELECT apply('1:a@1 1:b@5');
SELECT correct('3', '3', '1:-');

-- A replay leaves a correction alone, even once the ledger's hashes cover other columns.
CALL new_history();
SELECT apply('1:a,x@1 1:b,x@3') IS NOT NULL, correct('1', '1', '1:z,x');
SELECT zipper_register('history', ignore_columns => 'w');
SELECT refused_code($$SELECT apply('1:a,x@1 1:b,x@3')$$);
SELECT apply('1:a,x@1 1:b,x@3', $$on_stale => 'ignore'$$);
SELECT apply('1:c,x@3');

-- After the range, the loads count again, whether they came before the correction or after it.
CALL new_history();
SELECT try_calls(ARRAY[$$apply('1:a@1')$$, $$correct('5', '7', '1:z')$$, $$apply('1:b@3')$$]);
SELECT try_calls(ARRAY[$$apply('1:a@1')$$, $$correct('5', '7', '1:z')$$, $$apply('1:-@3')$$]);
SELECT try_calls(ARRAY[$$apply('1:a@1')$$, $$correct('5', '9', '1:z')$$, $$correct('10', '11', '1:y')$$, $$apply('1:b@3')$$]);
SELECT try_calls(ARRAY[$$apply('1:a@1')$$, $$correct('5', '9', '1:z')$$, $$correct('6', '7', '1:y')$$, $$apply('1:b@3')$$]);
SELECT try_calls(ARRAY[$$apply('1:a@1')$$, $$correct('5', '7', '1:z')$$, $$apply('1:z@6')$$]);
SELECT try_calls(ARRAY[$$snapshot('1', '1:a')$$, $$correct('5', '7', '1:z')$$, $$snapshot('6', '1:z')$$]);
SELECT try_calls(ARRAY[$$snapshot('1', '1:a 2:x')$$, $$correct('5', '7', '1:-')$$, $$snapshot('6', '2:x')$$]);
CALL new_history($$mode => 'delta', keep_if_null => '*'$$);
SELECT try_calls(ARRAY[$$apply('1:a,p@1 1:,q@6')$$, $$correct('5', '7', '1:z,z')$$, $$apply('1:b,r@3')$$]);

-- A replay is known for one even if it now has an order.
CALL new_history();
SELECT try_calls(ARRAY[$$apply('1:a@1 1:b@3')$$, $$correct('1', NULL, '1:z')$$, $$apply('1:a@1#1 1:b@3#2')$$]);

SELECT try_calls(ARRAY[$$apply('1:a@1#1')$$, $$correct('1', NULL, '1:z')$$,
                       $$zipper_apply('history', 'ordered_feed', 'at', op_column => 'op', order_by => 'seq, at')$$]);

-- A later snapshot within a corrected grain is a new load, also to a backfill.
CALL new_history($$grain => 'hour'$$);
SELECT snapshot('1T09:10', '1:a') IS NOT NULL, correct('1T09:00', NULL, '1:z');
CREATE TABLE hourly AS SELECT 1 AS id, text 'b' AS v, NULL::text AS w, timestamp '2024-01-01 09:50' AS at;
CALL zipper_backfill('history', 'hourly', 'at', mode => 'snapshot');
SELECT timeline();

\i test/regress/end.sql
