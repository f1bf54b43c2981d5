-- A backfill takes in the rows that came late, and leaves all else as it is.
\i test/regress/begin.sql
\i test/regress/events.sql

-- Deltas: a late row for a day that was loaded, and for one that had no rows.
CALL new_history($$surrogate_column => 'row_id'$$);
SELECT backfill_events('1:a@1 2:x@1 1:b@3');
CREATE TABLE facts AS SELECT row_id, id, v, start_date FROM history;
SELECT backfill_events('1:a@1 2:x@1 1:b@3 3:p@1');
SELECT backfill_events('1:a@1 2:x@1 1:b@3 3:p@1 1:c@2 2:-@2 2:y@4');

-- One row leaves a day and another comes; then retention empties the early days.
SELECT backfill_events('1:a@1 2:x@1 1:b@3 4:k@1 1:c@2 2:-@2 2:y@4 3:q@5');
CREATE TABLE addresses AS SELECT row_id, ctid::text AS address FROM history;
SELECT backfill_events('2:y@4 3:q@5');
SELECT count(*) FROM facts JOIN history USING (row_id, id, v, start_date);
SELECT count(*) FROM addresses JOIN history USING (row_id) WHERE address = history.ctid::text;

-- A snapshot that corrected a day stands, the latest day's too.
CALL new_history();
SELECT backfill_events('1:a@1 2:x@1 1:wrong@2 3:wrong@2');
SELECT snapshot('2', '1:b 2:x');
SELECT backfill_events('1:a@1 2:x@1 1:wrong@2 3:wrong@2');
SELECT backfill_events('1:a@1 2:x@1 1:wrong@2 3:wrong@2 2:y@3');

-- Days that were merged as plain deltas may be read again, but only the last may gain rows.
CALL new_history();
SELECT delta('1', '1:a@1');
SELECT delta('2', '1:b@2');
SELECT backfill_events('1:a@1 1:b@2 2:x@2 1:c@3');
SELECT refused($$SELECT backfill_events('1:a@1 3:p@1 1:b@2 2:x@2 1:c@3')$$);
SELECT backfill_events('1:a@1 3:p@1 1:b@2 2:x@2 1:c@3 1:d@4', 'from_date => jan(2)');

-- Snapshots: an older day gains its late keys, for that day alone.  Other differences need reload.
CALL new_history();
SELECT backfill_snapshots('1:a@1 2:x@1 1:a@3 2:x@3 1:a@5 2:x@5');
SELECT backfill_snapshots('1:b@1 3:p@1 1:a@3 2:x@3 1:c@5 2:x@5');
SELECT backfill_snapshots('1:b@1 3:p@1 1:a@3 2:x@3 1:a@4 1:c@5 2:x@5');
SELECT backfill_snapshots('1:b@1 3:p@1 1:a@3 2:x@3 1:a@4 1:c@5 2:x@5', 'reload => true');

-- A key that a merge took out of an older day is not a late one.
SELECT snapshot('1', '1:b', 'allow_past => true');
SELECT backfill_snapshots('1:b@1 3:p@1 1:a@3 2:x@3 1:a@4 1:c@5 2:x@5');

-- Nor is one that an event deleted after the day's snapshot.
SELECT apply('2:-@3T12:00');
SELECT backfill_snapshots('1:b@1 3:p@1 1:a@3 2:x@3 1:a@4 1:c@5 2:x@5');

-- Each day has a notice and a log row.  After a bad day, those before it are loaded.
CALL new_history($$grain => 'second'$$);
CALL set_rows('feed', '1:a@1T08:00 1:b@1T09:00 2:x@2T08:00 2:y@3T08:00 2:z@3T08:00 1:c@4');
\set VERBOSITY sqlstate
CALL zipper_backfill('history', 'feed', 'at', op_column => 'op');
\set VERBOSITY default
SELECT timeline(), loaded_days();
DELETE FROM feed WHERE v = 'z';
SET client_min_messages = notice;
CALL zipper_backfill('history', 'feed', 'at', op_column => 'op');
SET client_min_messages = warning;
SELECT timeline();

-- A mere rerun of a date does not keep a late key out of it.
CALL new_history();
SELECT backfill_snapshots('1:a@1 1:a@2 1:a@3') IS NOT NULL, snapshot('2', '1:a', 'allow_past => true');
SELECT backfill_snapshots('1:a@1 1:a@2 1:a@3 2:late@2');

-- A notice tells of older dates that cannot gain keys.
SELECT zipper_merge('history', 'source', jan(3), 'delta'), zipper_merge('history', 'source', jan(4), 'snapshot');
CREATE TABLE days AS SELECT source.*, jan(day) AS dt FROM source, generate_series(3, 4) day;
SET client_min_messages = notice;
CALL zipper_backfill('history', 'days', 'dt', mode => 'snapshot');
SET client_min_messages = warning;
CALL new_history($$on_delete => 'purge'$$);
CALL zipper_backfill('history', 'days', 'dt');
SET client_min_messages = notice;
CALL zipper_backfill('history', 'days', 'dt');
CALL zipper_backfill('history', 'days', 'dt', from_date => jan(4));
SET client_min_messages = warning;

-- Rows that were stamped one by one are no series of snapshots.
CREATE TABLE stamped AS SELECT id, 'a' AS v, '2024-01-01 09:00'::timestamp + id * interval '1 s' AS at FROM generate_series(1, 20) id;
SELECT zipper_create('hourly', 'stamped', key => 'id', grain => 'hour', date_column => 'at');
SELECT refused($$CALL zipper_backfill('hourly', 'stamped', 'at')$$);

SELECT zipper_create('by_second', 'stamped', key => 'id', grain => 'second', date_column => 'at');
\set VERBOSITY terse
CALL zipper_backfill('by_second', 'stamped', 'at');
\set VERBOSITY default
SELECT count(*) FROM by_second;

\i test/regress/end.sql
