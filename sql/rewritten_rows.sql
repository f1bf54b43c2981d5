-- Rows that are written anew, by upkeep or from a copy, and removals that must not hide a loss.
\i test/regress/begin.sql
\i test/regress/copies.sql

-- Upkeep forgets no load, so a delta still calls for a mode, and the past is still guarded.
CALL new_history();
ALTER TABLE history ADD COLUMN note text;
SELECT counts FROM load(1, '1:a 2:a 3:a');
SELECT counts FROM load(1, '1:b', $$mode => 'delta'$$);
UPDATE history SET note = 'seen';
SELECT next_call();  -- 1 1d
SELECT refused_load(2, '1:b');
CALL new_history();
SELECT counts FROM load(1, '1:a 2:a');
SELECT counts FROM load(1, '1:b 2:a');
SELECT counts FROM load(5, '1:b 2:a');
CALL copy_history();
CALL put_back('TRUNCATE');
SELECT refused_load(3, '1:c 2:a');
SELECT next_call();  -- 1 1 5

-- Nor does upkeep after a key was deleted whose versions were the latest.
CALL new_history();
ALTER TABLE history ADD COLUMN note text;
SELECT counts FROM load(1, '1:a 2:a 3:a');
SELECT counts FROM load(2, '3:b', $$mode => 'delta'$$);
DELETE FROM history WHERE id = 3;
UPDATE history SET note = 'seen';
SELECT refused_code('SELECT load(3, ''1:b'')');

-- A doubted snapshot that a plain delta follows cannot be merged again, and fails no backfill.
CALL new_history();
DO $$ BEGIN PERFORM load(1, '1:a 2:a'), load(1, '1:b 2:a'), load(5, '1:b 2:a'); END $$;
CALL copy_history();
CALL put_back('TRUNCATE');
CREATE TABLE days (id integer, v text, dt date);
INSERT INTO days VALUES (1, 'b', jan(1)), (2, 'a', jan(1)), (1, 'b', jan(5)), (2, 'a', jan(5));
SELECT counts FROM load(6, '1:b', $$mode => 'delta'$$);
CALL zipper_backfill('history', 'days', 'dt', mode => 'snapshot');
SELECT chains(), loaded_days();  -- 1:b[1,∞) 2:a[1,∞), and only the 1st was merged again

-- Nor is one merged again over the events that followed it on its day, with scopes or without.
CREATE TABLE event AS SELECT 1 AS id, text 'event' AS v, jan(1) AS dt;
CREATE PROCEDURE event_between_snapshots(settings text) LANGUAGE plpgsql AS $$
BEGIN
    DROP TABLE history CASCADE;
    EXECUTE format('SELECT zipper_create(%L, %L, %s)', 'history', 'source', settings);
    PERFORM load(1, '1:a 2:a'), load(1, '1:b 2:a');
    PERFORM zipper_apply('history', 'event', 'dt');
    PERFORM load(5, '1:event 2:a', 'mode => ''snapshot''');
    CALL copy_history();
END $$;
CALL event_between_snapshots($$key => 'id'$$);
CALL put_back('TRUNCATE');
CALL zipper_backfill('history', 'days', 'dt', mode => 'snapshot');
SELECT chains();  -- 1:event[1,5) 1:b[5,∞) 2:a[1,∞)
ALTER TABLE source ADD COLUMN shop text DEFAULT 'east';
ALTER TABLE days ADD COLUMN shop text DEFAULT 'east';
ALTER TABLE event ADD COLUMN shop text DEFAULT 'east';
CALL event_between_snapshots($$key => 'shop, id', scope_columns => 'shop'$$);
CALL put_back('TRUNCATE');
CALL zipper_backfill('history', 'days', 'dt', mode => 'snapshot');
SELECT chains();  -- the same
ALTER TABLE source DROP COLUMN shop;
ALTER TABLE days DROP COLUMN shop;

-- A backfill merges the doubted snapshots of a scope again, and only once.
CREATE TABLE shops AS SELECT text 'east' AS shop, 1 AS id, text 'old' AS v, jan(1) AS dt;
DROP TABLE history CASCADE;
SELECT zipper_create('history', 'shops', key => 'shop, id', scope_columns => 'shop', date_column => 'dt');
CALL zipper_backfill('history', 'shops');
CALL copy_history();
UPDATE shops SET v = 'a';
INSERT INTO shops VALUES ('east', 1, 'a', jan(2));
CALL zipper_backfill('history', 'shops');
CALL put_back('TRUNCATE');
CALL zipper_backfill('history', 'shops');
SELECT chains();  -- 1:a[1,∞)
UPDATE shops SET v = 'unread' WHERE dt = jan(1);
CALL zipper_backfill('history', 'shops');
SELECT chains();  -- the same

-- A copy is noticed although a removal leaves its periods unlike those of any moment.
CREATE TABLE feed (id integer, v text, dt date);
CREATE PROCEDURE begin_feed() LANGUAGE plpgsql AS $$
BEGIN
    CALL new_history();
    DELETE FROM feed;
    INSERT INTO feed VALUES (1, 'a', jan(1)), (2, 'x', jan(4)), (3, 'p', jan(1)), (3, 'q', jan(2));
    PERFORM zipper_apply('history', 'feed', 'dt');
END $$;
CREATE PROCEDURE copy_and_go_on() LANGUAGE plpgsql AS $$
BEGIN
    CALL copy_history();
    DELETE FROM feed WHERE id = 3;
    INSERT INTO feed VALUES (1, 'b', jan(4));
    PERFORM zipper_apply('history', 'feed', 'dt');
END $$;
CREATE FUNCTION replay() RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    PERFORM next_call();
    PERFORM zipper_apply('history', 'feed', 'dt', from_date => jan(3));
    RETURN chains();
END $$;
CALL begin_feed();
CALL copy_and_go_on();
SELECT zipper_erase('history', '{"id": 3}');
CALL put_back('TRUNCATE');
SELECT replay();  -- 1:a[1,4) 1:b[4,∞), here and below
CALL begin_feed();
CALL copy_and_go_on();
SELECT zipper_prune('history', jan(3));
CALL put_back('TRUNCATE');
SELECT replay();
CALL begin_feed();
DELETE FROM history WHERE id = 3;
CALL copy_and_go_on();
CALL put_back('TRUNCATE');
SELECT replay();
CALL begin_feed();
CALL copy_and_go_on();
DELETE FROM saved WHERE id = 3;
CALL put_back('TRUNCATE');
SELECT replay();

-- The same for snapshots.
CALL new_history();
DELETE FROM days;
INSERT INTO days SELECT id, 'a', jan(day) FROM generate_series(1, 3) id, generate_series(1, 3) day;
UPDATE days SET v = 'c' WHERE (id, dt) = (2, jan(3));
CALL zipper_backfill('history', 'days', 'dt');
CALL copy_history();
UPDATE days SET v = 'b' WHERE (id, dt) = (1, jan(2));
CALL zipper_backfill('history', 'days', 'dt', reload => true);
SELECT zipper_erase('history', '{"id": 3}');
CALL put_back('TRUNCATE');
CALL zipper_backfill('history', 'days', 'dt');
SELECT chains();  -- 1:b[2,3)

-- A copy from before a change of values, from which an erased key was taken out as well.
CALL new_history();
SELECT counts FROM load(1, '1:old 3:p');
CALL copy_history();
SELECT counts FROM load(1, '1:a 3:p');
SELECT zipper_erase('history', '{"id": 3}');
DELETE FROM saved WHERE id = 3;
CALL put_back('TRUNCATE');
SELECT next_call();  -- a notice, and 1 1

-- A removed key makes up for no lost version of a time at which it may not have existed.
CREATE PROCEDURE three_days() LANGUAGE plpgsql AS $$
BEGIN
    CALL new_history();
    PERFORM load(1, '1:a 3:p 4:gone'), load(2, '1:b 3:p'), load(3, '1:c 2:n 3:p'), load(3, '1:c 2:n 3:p');
END $$;
CALL three_days();
SELECT zipper_erase('history', '{"id": 2}');
DELETE FROM history WHERE end_date < '9999-12-31';
SELECT refused($$SELECT zipper_rollback('history', jan(2))$$);  -- 2 and 1
CALL three_days();
DELETE FROM history WHERE id = 2 OR end_date < '9999-12-31';
SELECT refused_code($$SELECT zipper_rollback('history', jan(2))$$);
CALL three_days();
SELECT zipper_erase('history', '{"id": 4}');
DELETE FROM history WHERE end_date < '9999-12-31';
SELECT refused_code($$SELECT zipper_rollback('history', jan(2))$$);
CALL three_days();
SELECT zipper_erase('history', '{"id": 2}');
SELECT * FROM zipper_rollback('history', jan(2));  -- 1 1
DELETE FROM history WHERE v = 'a';
SELECT refused_code($$SELECT zipper_rollback('history', jan(1))$$);

-- A removal alone needs no force.
CALL three_days();
SELECT zipper_erase('history', '{"id": 1}');
SELECT * FROM zipper_rollback('history', jan(2));  -- 1 0
CALL three_days();
DELETE FROM history WHERE id = 2;
SELECT * FROM zipper_rollback('history', jan(2));  -- 1 1
CALL three_days();
DELETE FROM history WHERE id = 3;
SELECT * FROM zipper_rollback('history', jan(2));  -- 2 1

\i test/regress/end.sql
