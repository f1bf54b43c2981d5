-- Rows that are written anew, by upkeep or from a copy, and removals that must not hide a loss.
\i test/regress/begin.sql
\i test/regress/copies.sql

-- Witnesses tell a copy of the present from one that lacks a correction, a delta or a rerun.
CREATE PROCEDURE change_in_place() LANGUAGE plpgsql AS $$
BEGIN
    CALL new_history();
    PERFORM zipper_prepare('history');
    PERFORM load(1, '1:a 2:x 3:p');
    DROP TABLE IF EXISTS copies;
    CREATE TABLE copies AS SELECT 1 AS age, * FROM history;
    PERFORM load(1, '1:b 2:x 3:p');
    INSERT INTO copies SELECT 2, * FROM history;
    PERFORM load(1, '1:NULL 2:y', $q$mode => 'delta'$q$);
    INSERT INTO copies SELECT 3, * FROM history;
    CALL fill_source('3:q');
    PERFORM zipper_correct('history', 'source', jan(1));
    INSERT INTO copies SELECT 4, * FROM history;
END $$;
CREATE FUNCTION loads_in_copy(wanted integer) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    CALL change_in_place();
    DELETE FROM history;
    INSERT INTO history SELECT id, v, start_date, end_date FROM copies WHERE age = wanted;
    PERFORM zipper_rollback('history', jan(99));
    RETURN (SELECT string_agg(mode, ' ' ORDER BY loaded_at) FROM zipper_loads WHERE history = to_regclass('history'));
END $$;
SELECT loads_in_copy(4);  -- all four
SELECT loads_in_copy(3);
SELECT loads_in_copy(2);
SELECT loads_in_copy(1);

-- So they do for a copy that is assigned.
CALL change_in_place();
UPDATE history h SET v = c.v FROM copies c WHERE c.age = 2 AND c.id = h.id;
SELECT next_call();  -- 1 1

-- One value that is set back undoes no load.
SELECT counts FROM load(1, '1:c 2:y 3:p');
UPDATE history SET v = 'b' WHERE id = 1;
SELECT next_call();  -- 1 1 1

-- Nor do those of both witnesses, while others are as the load left them.
CALL new_history();
SELECT zipper_prepare('history');
SELECT counts FROM load(1, (SELECT string_agg(id || ':old', ' ') FROM generate_series(1, 30) id));
SELECT counts FROM load(1, (SELECT string_agg(id || ':new', ' ') FROM generate_series(1, 30) id));
UPDATE history SET v = 'old' WHERE id IN (SELECT key_1 FROM history_ledger);
SELECT count(*) FROM history WHERE v = 'old';  -- 2
SELECT next_call();  -- 1 1

-- Witnesses also show a rerun that gave one key's periods to another.
CALL new_history();
SELECT zipper_prepare('history');
DO $$ BEGIN PERFORM load(1, '1:a 2:x'), load(2, '1:b 2:x'); END $$;
CALL copy_history();
SELECT chains FROM load(2, '1:a 2:y');
CALL put_back();
SELECT next_call();  -- 1 2
SELECT chains FROM load(2, '1:a 2:y');
SELECT chains FROM load(1, '1:a 2:y', 'allow_past => true');  -- 1:a[1,∞) 2:y[1,∞)

-- An erasure takes a key's witnesses with it.  Then nothing tells a copy's age.
CALL change_in_place();
SELECT zipper_erase('history', '{"id": 3}');
SELECT count(*) FROM history_ledger WHERE key_1 = 3;  -- 0
CALL copy_history();
CALL put_back();
SELECT next_call();

-- After upkeep no backfill merges a loaded day again, over a rerun or over an event.
CREATE TABLE shops AS SELECT text 'east' AS shop, id, text 'first' AS v, jan(1) AS dt FROM generate_series(1, 2) id;
DROP TABLE history CASCADE;
SELECT zipper_create('history', 'shops', key => 'shop, id', scope_columns => 'shop', date_column => 'dt');
CALL zipper_backfill('history', 'shops');
CREATE TABLE rerun AS SELECT shop, id, text 'rerun' AS v, jan(day) AS dt FROM shops, generate_series(1, 2) day;
CALL zipper_backfill('history', 'rerun');
UPDATE history SET v = v;
CREATE TABLE event AS SELECT text 'east' AS shop, 2 AS id, text 'event' AS v, jan(1) AS dt;
SELECT * FROM zipper_apply('history', 'event');
CALL zipper_backfill('history', 'shops', mode => 'snapshot');
SELECT chains();  -- 1:rerun[1,∞) 2:event[1,2) 2:rerun[2,∞)

-- A copy of unknown age keeps the loads, and so the past is still guarded.
CALL new_history();
DO $$ BEGIN PERFORM load(1, '1:a 2:a'), load(1, '1:b 2:a'), load(5, '1:b 2:a'); END $$;
CALL copy_history();
CALL put_back('TRUNCATE');
SELECT next_call();  -- 1 1 5
SELECT refused_load(3, '1:c 2:a');

-- A load that makes a new period ends the question.
SELECT counts FROM load(6, '1:c 2:a');
CALL copy_history();
CALL put_back();
SELECT next_call();  -- 1 1 5 6

-- Unless it is undone, and loaded again with the same periods.
SELECT * FROM zipper_rollback('history', jan(5));
SELECT counts FROM load(6, '1:d 2:a');
CALL put_back();
SELECT next_call();  -- 1 1 5 6

-- A backfill repeats the loads that are in doubt.  Each step is a day and its one value.
CREATE TABLE steps (id integer, v text, dt date);
CREATE FUNCTION copied_before(VARIADIC later_steps text[]) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    step text;
BEGIN
    TRUNCATE steps;
    FOREACH step IN ARRAY '1:old'::text || later_steps LOOP
        DELETE FROM steps WHERE dt = jan(left(step, 1)::integer);
        INSERT INTO steps VALUES (1, substr(step, 3), jan(left(step, 1)::integer));
        PERFORM zipper_merge('history', 'steps', jan(left(step, 1)::integer), date_column => 'dt');
        IF step = '1:old' THEN
            CALL copy_history();
        END IF;
    END LOOP;
    RETURN chains();
END $$;
CALL new_history();
SELECT copied_before('1:a', '2:a');
CALL put_back('TRUNCATE');
CALL zipper_backfill('history', 'steps', 'dt');
SELECT chains();  -- 1:a[1,∞), here and below
CALL new_history();
SELECT copied_before('1:a', '2:b', '2:a');
CALL put_back();
CALL zipper_backfill('history', 'steps', 'dt');
SELECT chains();

-- The last rerun's witnesses are as the copy has them, since it only set their values back.
CALL new_history();
SELECT zipper_prepare('history');
SELECT counts FROM load(1, '1:a 2:old');
CALL copy_history();
DO $$ BEGIN PERFORM load(1, '1:b 2:x'), load(1, '1:a 2:x'); END $$;
CALL put_back();
SELECT next_call();  -- 2 loads are in doubt

-- An event that counts as unchanged may have taken a version away.
CALL new_history();
TRUNCATE steps;
INSERT INTO steps VALUES (1, 'a', jan(1)), (1, 'b', jan(2));
SELECT * FROM zipper_apply('history', 'steps', 'dt');
CALL copy_history();
UPDATE steps SET v = 'a';
SELECT * FROM zipper_apply('history', 'steps', 'dt');  -- 0 0 0 2
CALL put_back();
SELECT * FROM zipper_apply('history', 'steps', 'dt');
SELECT chains();  -- 1:a[1,∞)

-- A copy that lacks a key is recent enough if it has a bound that only the last load can have made.
CALL new_history();
DO $$ BEGIN PERFORM load(1, '1:a 2:x'), load(2, '1:b 2:x'); END $$;
CALL copy_history();
DELETE FROM saved WHERE id = 2;
CALL put_back();
SELECT next_call();  -- 1 2

-- A copy from before an erasure or a prune, which can then be repeated.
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
SELECT zipper_erase('history', '{"id": 3}');  -- 2
CALL begin_feed();
CALL copy_and_go_on();
SELECT zipper_prune('history', jan(3));
CALL put_back('TRUNCATE');
SELECT replay();
INSERT INTO feed VALUES (1, 'late', jan(2));
SELECT refused_code($$SELECT zipper_apply('history', 'feed', 'dt')$$);  -- as the ledger stays pruned
SELECT zipper_prune('history', jan(3));  -- 1

-- A history and its ledger from one moment, before an event that changed only a value.
CALL begin_feed();
CALL copy_history();
CREATE TABLE saved_ledger AS TABLE history_ledger;
UPDATE feed SET v = 'y' WHERE id = 2;
SELECT * FROM zipper_apply('history', 'feed', 'dt');  -- 1 0 0 3
CALL put_back('TRUNCATE history_ledger,');
INSERT INTO history_ledger TABLE saved_ledger;
SELECT replay();  -- 1 load is forgotten, and 2:y is back

-- A copy that fits no moment, since a key was deleted from it.
CALL begin_feed();
CALL copy_and_go_on();
DELETE FROM saved WHERE id = 3;
CALL put_back('TRUNCATE');
SELECT refused_code('SELECT replay()');
SELECT zipper_register('history', force => true);
CALL zipper_backfill('history', 'feed', 'dt', mode => 'delta', reload => true);
SELECT chains();

-- A copy from before an erasure lacks the snapshots since, and a backfill loads them.
CALL new_history();
CREATE TABLE days AS SELECT id, text 'a' AS v, jan(day) AS dt FROM generate_series(1, 3) id, generate_series(1, 3) day;
UPDATE days SET v = 'b' WHERE (id, dt) = (1, jan(2));
CALL zipper_backfill('history', 'days', 'dt', to_date => jan(1));
CALL copy_history();
CALL zipper_backfill('history', 'days', 'dt');
SELECT zipper_erase('history', '{"id": 3}');
CALL put_back('TRUNCATE');
CALL zipper_backfill('history', 'days', 'dt');
SELECT chains();  -- 1:b[2,3)

-- A copy from before a change of values, from which an erased key was taken out as well.
CALL new_history();
SELECT zipper_prepare('history');
SELECT counts FROM load(1, '1:old 3:p');
CALL copy_history();
SELECT counts FROM load(1, '1:a 3:p');
SELECT zipper_erase('history', '{"id": 3}');
DELETE FROM saved WHERE id = 3;
CALL put_back('TRUNCATE');
SELECT next_call();  -- 1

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

-- A snapshot may set an overwritten column back.  The rows then do not pass for a copy from before the delta.
CREATE TABLE levels AS SELECT 1 AS id, text 'a' AS v, 1 AS level;
SELECT FROM zipper_create('leveled', 'levels', key => 'id', overwrite_columns => 'level');
SELECT FROM zipper_prepare('leveled');
SELECT * FROM zipper_merge('leveled', 'levels', jan(1));
UPDATE levels SET level = 2;
SELECT * FROM zipper_merge('leveled', 'levels', jan(2), mode => 'delta');
UPDATE levels SET level = 1;
SELECT * FROM zipper_merge('leveled', 'levels', jan(3), mode => 'snapshot');
VACUUM FULL leveled;
SELECT * FROM zipper_merge('leveled', 'levels', jan(4), mode => 'snapshot');
SELECT count(*) FROM zipper_loads WHERE history = 'leveled'::regclass;  -- 4

\i test/regress/end.sql
