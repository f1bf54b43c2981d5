-- zipper_prune and zipper_erase, which print the number of versions that they removed.
\i test/regress/begin.sql
SET check_function_bodies = off;
CREATE TABLE feed (id integer, v text, dt date, n integer);
CREATE FUNCTION apply_feed() RETURNS text LANGUAGE sql
AS $$ SELECT zipper_apply('history', 'feed', 'dt', order_by => 'n')::text $$;
CREATE FUNCTION faults() RETURNS bigint LANGUAGE sql
AS $$ SELECT count(*) FROM zipper_check('history', strict => true) $$;

-- What had ended by the time goes, and the rest keeps its numbers.
CALL new_history($$version_column => 'version'$$);
SELECT counts FROM load(1, '1:a 2:x 3:p');
SELECT counts FROM load(2, '1:b 2:x');
SELECT counts FROM load(4, '1:c 2:x');
SELECT counts FROM load(6, '1:d 2:x');
SELECT zipper_prune('history', jan(4));  -- 3
SELECT chains(label => $$id || '#' || version$$), faults();  -- 1#3[4,6) 1#4[6,∞) 2#1[1,∞)
SELECT zipper_prune('history', jan(4)), zipper_prune('history', jan(2));

-- Before the horizon nothing is known; from it on, all works.
SELECT refused_code($$SELECT load(3, '1:m 2:x', 'allow_past => true')$$);
SELECT refused($$SELECT zipper_rollback('history', jan(3), force => true)$$);
SELECT counts FROM load(5, '1:m 2:x', 'allow_past => true');
SELECT chains(label => $$id || '#' || version$$), faults();  -- 1#3[4,5) 1#4[5,6) 1#5[6,∞)
VACUUM FULL history;
SELECT * FROM zipper_rollback('history', jan(4));  -- 2 1
SELECT loaded_days();

-- The horizon stops at the latest load.
SELECT counts FROM load(7, '1:e 2:x');
SELECT zipper_prune('history', jan(30));  -- 1
SELECT * FROM load(8, '1:f 2:x');

-- An emptied history has no horizon.
TRUNCATE history;
SELECT * FROM load(1, '1:a');

-- Whole partitions are dropped, with an inclusive end and a NULL open end too.
CREATE FUNCTION prune_months(settings text, before date) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    removed bigint;
BEGIN
    CALL new_history($s$partition_by => 'month', $s$ || settings);
    PERFORM load(day, '2:x 1:v' || day) FROM unnest('{1, 10, 20, 35, 50, 70}'::integer[]) day;
    removed := zipper_prune('history', before);
    PERFORM load(80, '2:x 1:last');
    RETURN concat_ws(' | ', removed, faults(), (SELECT count(*) FROM history),
                     rows_of($s$SELECT relname FROM pg_class WHERE relname ~ '^history_\d+$'$s$));
END $$;
SELECT prune_months('end_inclusive => false', jan(40));  -- 3, and January goes
SELECT prune_months('end_inclusive => true', '2024-03-01');  -- 4, and February too
SELECT prune_months($$open_end => 'null'$$, '2024-03-01');

-- The ledger keeps only each key's last order, by which a redelivery is still known.
CALL new_history();
INSERT INTO feed VALUES (1, 'a', jan(1), 1), (1, 'b', jan(2), 5), (2, 'x', jan(1), 2), (2, 'y', jan(6), 6);
SELECT apply_feed();
SELECT zipper_prune('history', jan(4));  -- 1
SELECT rows_of('SELECT key_1, order_1 FROM history_ledger');  -- (1,5) (2,2) (2,6)
DELETE FROM feed;
INSERT INTO feed VALUES (1, 'a', jan(7), 1);
SELECT refused_code('SELECT apply_feed()');
UPDATE feed SET dt = jan(3), n = 7;
SELECT refused_code('SELECT apply_feed()');
UPDATE feed SET dt = jan(5);
SELECT apply_feed(), chains();  -- 1:b[2,5) 1:a[5,∞) 2:x[1,6) 2:y[6,∞)

-- An erased key leaves the history and the ledger.
SET client_min_messages = notice;
SELECT zipper_erase('history', '{"id": 2}');  -- 2
SET client_min_messages = warning;
SELECT chains(), rows_of('SELECT DISTINCT key_1 FROM history_ledger'), faults();
VACUUM FULL history;
INSERT INTO feed VALUES (3, 'p', jan(8), 8);
SELECT apply_feed(), loaded_days();

-- Several at once.  The loads stay, and rollbacks go on, whichever keys they once counted.
CALL new_history();
SELECT counts FROM load(1, '1:a 2:x 3:p 4:k');
SELECT counts FROM load(2, '1:b 2:x 4:k');
SELECT counts FROM load(3, '1:c 2:x 4:k');
SELECT zipper_erase('history', '[{"id": 1}, {"id": "3"}, {"id": 9}]');  -- 4
SELECT zipper_erase('history', '[]'), zipper_erase('history', '{"id": 1}');
VACUUM FULL history;
SELECT * FROM load(4, '2:y 4:k');
SELECT loaded_days();
SELECT * FROM zipper_rollback('history', jan(1));  -- 1 1

-- A history whose keys are all erased is not taken for a truncated one.
SELECT zipper_erase('history', '[{"id": 2}, {"id": 4}]');
SELECT refused_code($$SELECT load(0, '1:a')$$), loaded_days();

-- A key must fit.
SELECT refused($$SELECT zipper_erase('history', '{"id": 1, "v": "a"}')$$);
SELECT key, refused_code(format('SELECT zipper_erase(%L, %L)', 'history', key))
FROM unnest(ARRAY['1', '[1]', '{}', '{"id": null}', '{"id": "one"}', NULL]) key;

-- A scope's latest time outlasts its pruned events, and the bounds of a correction do not count.
CREATE TABLE regional (region text, id integer, v text, dt date);
SELECT zipper_create('scoped', 'regional', key => 'region, id', scope_columns => 'region', date_column => 'dt');
INSERT INTO regional VALUES ('eu', 1, 'a', jan(1)), ('eu', 1, 'a', jan(2)), ('eu', 1, 'b', jan(9)), ('us', 1, 'x', jan(6));
SELECT * FROM zipper_apply('scoped', 'regional');
SELECT * FROM zipper_rollback('scoped', jan(6));
CREATE TABLE mended AS SELECT text 'eu' AS region, 1 AS id, text 'c' AS v;
SELECT * FROM zipper_correct('scoped', 'mended', jan(3), jan(3));
SELECT zipper_prune('scoped', jan(5));
SELECT scope, (latest_time AT TIME ZONE 'UTC')::date, keys FROM zipper_scopes('scoped');  -- 2 and 6 January

-- So does a history's, when a rollback undoes the rest of their call.  Its rows are not adopted afresh.
CALL new_history();
TRUNCATE feed;
INSERT INTO feed VALUES (1, 'a', jan(1)), (1, 'b', jan(2)), (1, 'c', jan(9));
SELECT apply_feed();
SELECT zipper_prune('history', jan(5));  -- 1
SELECT * FROM zipper_rollback('history', jan(6));  -- 1 1
SELECT latest_date FROM zipper_tables WHERE history = 'history'::regclass;  -- 2 January
TRUNCATE feed;
INSERT INTO feed VALUES (1, 'd', jan(7));

-- The pruned past stays closed, even where it lies after the latest load.
SELECT refused_code($$SELECT zipper_rollback('history', jan(3))$$);
SELECT apply_feed(), chains();  -- (0,1,0,0) and 1:b[2,7) 1:d[7,∞)
SELECT adopted_through IS NULL FROM zipper_tables WHERE history = 'history'::regclass;

-- A purge frees the numbers of pruned versions too.
CALL new_history($$version_column => 'version', on_delete => 'purge'$$);
TRUNCATE feed;
INSERT INTO feed VALUES (1, 'a', jan(1)), (1, 'b', jan(2)), (1, 'c', jan(6));
SELECT apply_feed();
SELECT zipper_prune('history', jan(3));  -- 1
CREATE TABLE gone AS SELECT 1 AS id, NULL::text AS v, jan(4) AS dt, text 'D' AS op;
SELECT * FROM zipper_apply('history', 'gone', 'dt', op_column => 'op');  -- 0 0 1 0
SELECT chains(label => $$id || '#' || version$$);  -- 1#1[6,∞)

\i test/regress/end.sql
