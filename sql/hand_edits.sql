-- Rows that are deleted, restored or rolled back by hand, and what the log makes of them.
\i test/regress/begin.sql
\i test/regress/copies.sql

CREATE PROCEDURE four_days() LANGUAGE plpgsql AS $$
BEGIN
    CALL new_history();
    PERFORM load(1, '1:a 2:x 3:p');
    CALL copy_history();
    PERFORM load(2, '1:b 2:x 3:p'), load(3, '1:c 2:x 3:p'), load(4, '1:d 2:x 3:p');
END $$;

-- An older copy is put back, however the table was emptied.  A backfill then makes up for it.
CALL four_days();
SELECT counts FROM load(4, '1:e 2:x 3:p');
CALL put_back('TRUNCATE');
SELECT next_call();  -- 1
CALL four_days();
CALL put_back();
CREATE TABLE days AS SELECT 1 AS id, chr(96 + day) AS v, jan(day) AS dt FROM generate_series(1, 4) day;
INSERT INTO days SELECT 2, 'x', dt FROM days UNION ALL SELECT 3, 'p', dt FROM days;
CALL zipper_backfill('history', 'days', 'dt');
SELECT chains();  -- 1:a[1,2) 1:b[2,3) 1:c[3,4) 1:d[4,∞) 2:x[1,∞) 3:p[1,∞)

-- A diff notices too, but leaves the log alone.
CALL four_days();
CALL put_back();
SELECT count(*), loaded_days() FROM zipper_diff('history', 'source', jan(2));  -- 1, 1 2 3 4

-- Loads that changed nothing are as true of the copy.
CALL new_history();
SELECT counts FROM load(1, '1:a');
CALL copy_history();
SELECT counts FROM load(2, '1:a');
SELECT counts FROM load(3, '1:b');
CALL put_back();
SELECT next_call();  -- 1 2

-- A copy of the present, or a rewrite, changes nothing.
CALL four_days();
CALL copy_history();
CALL put_back();
SELECT next_call();
VACUUM FULL history;
SELECT next_call();

-- A copy from before a late day, or before a rerun.
CALL new_history();
SELECT counts FROM load(1, '1:a 2:x');
SELECT counts FROM load(4, '1:d 2:x');
CALL copy_history();
SELECT counts FROM load(2, '1:b 2:x', 'allow_past => true');
CALL put_back();
SELECT next_call();  -- 1 4
SELECT counts FROM load(4, '1:d 2:y');
CALL put_back();
SELECT next_call();  -- 1 4

-- A rollback by hand, also after a late day that it does not touch.
CREATE PROCEDURE undo_day_4() LANGUAGE sql AS $$
    DELETE FROM history WHERE start_date = jan(4);
    UPDATE history SET end_date = '9999-12-31' WHERE end_date = jan(4);
$$;
CALL four_days();
CALL undo_day_4();
SELECT next_call();  -- 1 2 3
CALL new_history();
SELECT counts FROM load(1, '1:a 2:x');
SELECT counts FROM load(3, '1:a 2:x');
SELECT counts FROM load(4, '1:d 2:x');
SELECT counts FROM load(2, '1:a 2:y', 'allow_past => true');
CALL undo_day_4();
SELECT next_call();  -- 1 2 3

-- A key that is deleted by hand leaves the loads true, even if all their changes were its own.
CALL four_days();
DELETE FROM history WHERE id = 2;
VACUUM FULL history;
SELECT next_call();
DELETE FROM history WHERE id = 1;
SELECT next_call();
SELECT * FROM load(4, '3:p 4:n');  -- 1 0 0 1
SELECT * FROM zipper_rollback('history', jan(2));  -- 1 0

-- So does a row for "unknown".
CALL four_days();
INSERT INTO history VALUES (0, 'unknown', '1900-01-01', '9999-12-31');
VACUUM FULL history;
SELECT next_call();

-- An edit that no call has seen does not hide a later restore.
CALL new_history();
SELECT counts FROM load(1, '1:a 2:x 3:p');
SELECT counts FROM load(2, '1:b 2:x 3:p');
DELETE FROM history WHERE id = 3;
CALL copy_history();
SELECT counts FROM load(3, '1:c 2:x');
CALL put_back();
SELECT refused('SELECT next_call()');

-- Nor does a rollback in between.  A copy that is ahead of the log is adopted.
CALL four_days();
SELECT * FROM zipper_rollback('history', jan(3));
CALL put_back();
SELECT next_call();  -- 1
CALL four_days();
CALL copy_history();
SELECT * FROM zipper_rollback('history', jan(2));
CALL put_back();
SELECT next_call();  -- none
SELECT adopted_through FROM zipper_tables;  -- the 4th

-- Without the closed rows there is nothing to roll back to.
CALL four_days();
DELETE FROM history WHERE end_date < '9999-12-31';
SELECT refused($$SELECT zipper_rollback('history', jan(2))$$);
SELECT next_call();
SELECT refused_code($$SELECT zipper_rollback('history', jan(2))$$);
SELECT * FROM zipper_rollback('history', jan(2), force => true);  -- 1 0

-- Events that an older copy lacks leave the ledger too, so they count when they come again.
CREATE TABLE feed (id integer, v text, dt date);
CREATE FUNCTION apply_feed() RETURNS text LANGUAGE sql
AS $$ SELECT zipper_apply('history', 'feed', 'dt')::text $$;
CALL new_history();
INSERT INTO feed VALUES (1, 'a', jan(1)), (1, 'c', jan(5));
SELECT apply_feed();
CALL copy_history();
CREATE TABLE saved_ledger AS SELECT * FROM history_ledger;
INSERT INTO feed VALUES (1, 'b', jan(3));
SELECT apply_feed();
CALL put_back();
SELECT apply_feed(), chains();  -- one update: 1:a[1,3) 1:b[3,5) 1:c[5,∞)

-- A ledger that is behind its history would put late events in the wrong place.
DELETE FROM history_ledger;
SELECT refused_code('SELECT apply_feed()');
INSERT INTO history_ledger SELECT * FROM saved_ledger;
SELECT refused('SELECT apply_feed()');
CALL put_back();
SELECT apply_feed(), chains();  -- as before

-- An event may change a value and no period.  A refill may have undone it; a rewrite has not.
INSERT INTO feed VALUES (1, 'z', jan(5));
DELETE FROM feed WHERE v = 'c';
CALL copy_history();
SELECT apply_feed();
VACUUM FULL history;
SELECT apply_feed();  -- (0,0,0,3)
CALL put_back();
SELECT apply_feed(), chains();  -- 1:z[5,∞)

-- Emptying the history forgets the events.
TRUNCATE history;
SELECT apply_feed(), chains();  -- (1,2,0,0)

-- Nor can a feed be rolled back without its closed rows, though one call brought all its days.
CALL new_history();
ALTER TABLE feed ADD COLUMN op text DEFAULT 'I';
INSERT INTO feed VALUES (2, 'x', jan(1), 'I'), (2, NULL, jan(4), 'D'), (3, 'p', jan(1), 'I'), (3, 'q', jan(4), 'I');
SELECT zipper_apply('history', 'feed', 'dt', op_column => 'op');  -- (3,3,1,0)
DELETE FROM history WHERE id = 2;
SELECT refused($$SELECT zipper_rollback('history', jan(3))$$);  -- key 2
DELETE FROM history WHERE id = 3 OR v = 'b';
SELECT refused($$SELECT zipper_rollback('history', jan(4))$$);  -- key 1, as 2 had ended and 3 is gone whole
SELECT * FROM zipper_rollback('history', jan(4), force => true);  -- 1 0

-- A key is not missing if a feed deleted it, even once the rest of that call is undone.
CALL new_history();
SELECT counts FROM load(1, '1:a 2:x');
DELETE FROM feed WHERE id = 3;
SELECT zipper_apply('history', 'feed', 'dt', op_column => 'op', from_date => jan(4));  -- (0,1,1,0)
SELECT * FROM zipper_rollback('history', jan(4));  -- 1 1
SELECT counts FROM load(6, '1:b', $$mode => 'snapshot'$$);
SELECT * FROM zipper_rollback('history', jan(4));  -- 1 1

-- Nor if it came late, and ends at a correction that had counted nothing.
CALL new_history();
CREATE TABLE absent AS SELECT 2 AS id, NULL::text AS v, text 'D' AS op;
SELECT zipper_correct('history', 'absent', jan(2), op_column => 'op');
SELECT counts FROM load(5, '1:b');
SELECT chains FROM load(1, '1:a 2:x', 'allow_past => true');  -- 1:a[1,5) 1:b[5,∞) 2:x[1,2)
SELECT * FROM zipper_rollback('history', jan(3));  -- 1 1

-- A backfill of scopes logs no count for its days, but their changes add up to one.
CREATE TABLE shops (shop text, id integer, v text, dt date);
CREATE PROCEDURE two_shops() LANGUAGE plpgsql AS $$
BEGIN
    DROP TABLE IF EXISTS history CASCADE;
    PERFORM zipper_create('history', 'shops', key => 'shop, id', scope_columns => 'shop', date_column => 'dt');
    DELETE FROM shops;
    INSERT INTO shops SELECT 'east', id, chr(96 + day * (id % 2) + id), jan(day)
    FROM generate_series(1, 2) id, unnest('{1, 3, 5}'::integer[]) day;
    CALL zipper_backfill('history', 'shops');
    UPDATE shops SET shop = 'west', id = id + 2;
    CALL zipper_backfill('history', 'shops');
END $$;
CALL two_shops();
SELECT chains();
DELETE FROM history WHERE id = 3 AND start_date = jan(3);
SELECT refused($$SELECT zipper_rollback('history', jan(4))$$);  -- 4 and 3
SELECT * FROM zipper_rollback('history', jan(2));  -- 3 2, as that version is not needed

-- A late snapshot that lacks a key excuses it only until the scope's next one.
CALL two_shops();
DELETE FROM shops WHERE id = 4 OR dt > jan(1);
UPDATE shops SET dt = jan(2);
SELECT * FROM zipper_merge('history', 'shops', jan(2), allow_past => true, max_delete_ratio => 1);  -- 0 0 1 1
DELETE FROM history WHERE id = 1 AND start_date = jan(3);
SELECT refused($$SELECT zipper_rollback('history', jan(3))$$);  -- 4 and 3

-- Pruning does not hide the loss.
SELECT zipper_prune('history', jan(3));
SELECT refused_code($$SELECT zipper_rollback('history', jan(3))$$);

-- Nor do the keys that a feed adds and deletes make up for one of a snapshot.
CALL new_history();
SELECT counts FROM load(1, '1:a 2:x 3:p');
DELETE FROM feed;
INSERT INTO feed VALUES (4, 'n', jan(2), 'I'), (1, 'b', jan(4), 'U'), (2, NULL, jan(5), 'D');
SELECT zipper_apply('history', 'feed', 'dt', op_column => 'op');  -- (1,1,1,0)
DELETE FROM history WHERE v = 'a';
SELECT refused($$SELECT zipper_rollback('history', jan(3))$$);  -- 3 and 2

-- Deleting the keys that the last load added leaves what it said of the others.
ALTER TABLE feed DROP COLUMN op;
CREATE PROCEDURE add_key_2() LANGUAGE plpgsql AS $$
BEGIN
    CALL new_history();
    DELETE FROM feed;
    INSERT INTO feed VALUES (1, 'a', jan(1)), (3, 'p', jan(1));
    PERFORM apply_feed();
    CALL copy_history();
    DELETE FROM feed;
    INSERT INTO feed VALUES (1, 'a', jan(5)), (2, 'x', jan(5));
    PERFORM zipper_apply('history', 'feed', 'dt', consume => true);
    INSERT INTO feed VALUES (1, 'b', jan(3)), (2, 'x', jan(5));
END $$;
CALL add_key_2();
DELETE FROM history WHERE id = 2;
SELECT next_call();  -- 1d 5d
SELECT apply_feed(), chains();  -- 1:a[1,3) 1:b[3,5) 1:a[5,∞) 2:x[5,∞) 3:p[1,∞)
CALL add_key_2();
DELETE FROM history WHERE id > 1;
SELECT apply_feed(), chains();  -- the same without key 3
CALL add_key_2();
CALL put_back();
SELECT apply_feed(), chains();  -- the same with it

-- So does a snapshot, and a backfill brings the key back.
CALL new_history();
SELECT counts FROM load(1, '1:a');
CALL copy_history();
SELECT counts FROM load(2, '1:a 2:x');
SELECT counts FROM load(3, '1:a 2:x');
DELETE FROM history WHERE id = 2;
SELECT next_call();  -- 1 2 3
DELETE FROM days WHERE id = 3 OR dt = jan(4) OR (id, dt) = (2, jan(1));
UPDATE days SET v = 'a' WHERE id = 1;
CALL zipper_backfill('history', 'days', 'dt');
SELECT chains();  -- 1:a[1,∞) 2:x[2,∞)

-- A copy from before a rerun that changed only values, whether it is inserted or assigned.
-- Without a ledger nothing tells its age, so the loads stay, and its owner is told.
CREATE PROCEDURE rerun_in_place() LANGUAGE plpgsql AS $$
BEGIN
    CALL new_history();
    PERFORM load(1, '1:old 2:x');
    CALL copy_history();
    PERFORM load(1, '1:a 2:x'), load(2, '1:a 2:x'), load(3, '1:a 2:x');
END $$;
INSERT INTO days VALUES (2, 'x', jan(1));
CALL rerun_in_place();
VACUUM FULL history;
SELECT next_call();  -- 1 1 2 3
ALTER TABLE history ALTER v TYPE varchar(9);
SELECT next_call();  -- 1 1 2 3
CALL put_back();
SELECT next_call();  -- 3 loads are in doubt
CALL zipper_backfill('history', 'days', 'dt', reload => true);
SELECT chains();  -- 1:a[1,∞) 2:x[1,∞)
CALL rerun_in_place();
UPDATE history h SET v = s.v FROM saved s WHERE h.id = s.id;
SELECT next_call();  -- the same

-- With a ledger the load is forgotten, and counts when it comes again.
CALL new_history();
DELETE FROM feed;
INSERT INTO feed VALUES (1, 'old', jan(1)), (2, 'x', jan(1));
SELECT apply_feed();
CALL copy_history();
DELETE FROM feed;
INSERT INTO feed VALUES (1, 'a', jan(1)), (2, 'x', jan(5));
SELECT apply_feed();  -- (1,0,0,1)
CALL put_back();
SELECT next_call();  -- 1d
INSERT INTO feed VALUES (2, 'y', jan(3));
CALL zipper_backfill('history', 'feed', 'dt', mode => 'delta');
SELECT chains();  -- 1:a[1,∞) 2:x[1,3) 2:y[3,5) 2:x[5,∞)

-- A value that is edited by hand outlasts a repeat of its event, but not a reload.
INSERT INTO feed VALUES (2, 'x', jan(1));
CALL zipper_backfill('history', 'feed', 'dt', mode => 'delta');
UPDATE history SET v = 'edited' WHERE id = 2 AND start_date = jan(1);
CALL zipper_backfill('history', 'feed', 'dt', mode => 'delta');
SELECT chains();  -- 2:edited[1,3)
CALL zipper_backfill('history', 'feed', 'dt', mode => 'delta', reload => true);
SELECT chains();  -- 2:x[1,3)

-- A history that purges gets such versions back too, but not those of a purged key.
CREATE TABLE purging_feed (id integer, v text, op text, dt date);
SELECT zipper_create('purging', 'purging_feed', key => 'id', date_column => 'dt', op_column => 'op', on_delete => 'purge');
INSERT INTO purging_feed VALUES (1, 'a', 'I', jan(1)), (1, 'b', 'U', jan(2)), (1, 'c', 'U', jan(3)),
    (2, 'x', 'I', jan(1)), (2, 'y', 'U', jan(2)), (2, NULL, 'D', jan(3));
SELECT * FROM zipper_apply('purging', 'purging_feed');
DELETE FROM purging WHERE v <> 'a';
SELECT * FROM zipper_apply('purging', 'purging_feed', to_date => jan(2));  -- 0 1 0 3
SELECT id, v, start_date, end_date FROM purging ORDER BY 1, 3;  -- a b
SELECT * FROM zipper_apply('purging', 'purging_feed');  -- 0 1 0 5
SELECT id, v, start_date, end_date FROM purging ORDER BY 1, 3;  -- a b c

-- That holds for a key's first version, for a whole key, and for one that came back after a purge.
INSERT INTO purging_feed VALUES (2, 'z', 'I', jan(4)), (3, 'p', 'I', jan(1)), (4, 'n', 'I', jan(5));
SELECT * FROM zipper_apply('purging', 'purging_feed');  -- 3 0 0 6
DELETE FROM purging WHERE v IN ('a', 'z', 'p');
SELECT *, chains('purging') FROM zipper_apply('purging', 'purging_feed');  -- 3 0 0 6

-- A key that a correction or a snapshot purged stays away.
DELETE FROM absent;
INSERT INTO absent VALUES (3, NULL, 'D');
SELECT * FROM zipper_correct('purging', 'absent', jan(6), op_column => 'op');
SELECT *, chains('purging') FROM zipper_apply('purging', 'purging_feed');  -- 0 0 0 9, without key 3
CALL new_history($$on_delete => 'purge'$$);
SELECT apply_feed();
SELECT counts FROM load(6, '1:a', $$mode => 'snapshot'$$);
SELECT apply_feed(), chains();  -- (0,0,0,4) and 1:a[1,∞)
SELECT * FROM zipper_rollback('history', jan(5));
SELECT apply_feed(), chains();  -- the same

-- But a later snapshot is no purge of a key that it has.
INSERT INTO feed VALUES (1, 'b', jan(6));
SELECT apply_feed();
SELECT counts FROM load(7, '1:b', $$mode => 'snapshot'$$);
DELETE FROM history WHERE v = 'a';
SELECT apply_feed(), chains();  -- (1,0,0,4) and 1:a[1,6) 1:b[6,∞)

\i test/regress/end.sql
