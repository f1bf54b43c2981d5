-- An UPDATE of a user's own column is no copy.  Greenplum cannot tell the two apart.
\i test/regress/begin.sql
\i test/regress/copies.sql

CREATE PROCEDURE history_with_note() LANGUAGE plpgsql AS $$
BEGIN
    CALL new_history();
    ALTER TABLE history ADD COLUMN note text;
END $$;

-- No backfill undoes a rerun that was made from another table.
CALL history_with_note();
CREATE TABLE days AS SELECT 1 AS id, text 'bad' AS v, jan(1) AS dt;
CALL zipper_backfill('history', 'days', 'dt');
DO $$ BEGIN PERFORM load(1, '1:a'), load(2, '1:a'); END $$;
UPDATE history SET note = 'seen';
VACUUM FULL history;
CALL zipper_backfill('history', 'days', 'dt');
SELECT chains(), loaded_days();  -- 1:a[1,∞), and 1 1 2

-- A delta still calls for a mode.
SELECT counts FROM load(2, '1:a 2:x 3:p');
SELECT counts FROM load(2, '3:q', $$mode => 'delta'$$);
UPDATE history SET note = 'again';
SELECT refused_load(3, '1:b');

-- Also after a key was deleted whose versions were the latest.
SELECT counts FROM load(3, '3:r', $$mode => 'delta'$$);
DELETE FROM history WHERE id = 3;
UPDATE history SET note = 'once more';
SELECT refused_load(4, '1:b');

-- The loads that added a deleted key stay, so a late day still ends at the next of them.
CALL history_with_note();
DO $$ BEGIN PERFORM load(1, '1:a'), load(2, '1:a 2:x'), load(5, '1:a 2:x'); END $$;
DELETE FROM history WHERE id = 2;
UPDATE history SET note = 'seen';
SELECT next_call();  -- 1 2 5
SELECT chains FROM load(3, '1:b', 'allow_past => true');  -- 1:a[1,3) 1:b[3,5) 1:a[5,∞)

\i test/regress/end.sql
