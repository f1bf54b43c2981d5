-- At day grain, the times in a date_column decide, whichever call brought the rows.
\i test/regress/begin.sql

CREATE TABLE export (id integer, v text, at timestamp);
CREATE TABLE feed (LIKE export);
INSERT INTO export VALUES (1, 'export', jan(1) + time '12:00'), (2, 'export', jan(1) + time '12:10');
INSERT INTO feed VALUES (1, 'before', jan(1) + time '07:00'), (2, 'during', jan(1) + time '12:05');
\set backfill 'CALL zipper_backfill(''history'', ''export'', ''at'', mode => ''snapshot'')'
\set apply 'SELECT FROM zipper_apply(''history'', ''feed'', ''at'')'

-- A backfill's snapshot counts from its first row: export and during, in either order.
CALL new_history();
:backfill;
:apply;
SELECT chains();
CALL new_history();
:apply;
:backfill;
SELECT chains();

-- An old day stays loaded when its first row leaves, and gains a key with a still earlier time.
INSERT INTO export VALUES (1, 'export', jan(2)), (2, 'export', jan(2));
:backfill;
DELETE FROM export WHERE id = 1 AND at < jan(2);
:backfill;
INSERT INTO export VALUES (3, 'late', jan(1) + time '06:00');
:backfill;
SELECT chains();

-- Each scope's snapshot has its own time, here as text: 08:00 is after that of eu and before that of us.
CREATE TABLE regional AS SELECT region, 1 AS id, text 'export' AS v, at
FROM (VALUES (text 'eu', text '2024-01-01 06:00'), ('us', '2024-01-01 18:00')) s (region, at);
SELECT FROM zipper_create('by_region', 'regional', key => 'region, id', scope_columns => 'region', date_column => 'at');
CALL zipper_backfill('by_region', 'regional');
UPDATE regional SET v = 'event', at = '2024-01-01 08:00';
SELECT FROM zipper_apply('by_region', 'regional');
SELECT region, v FROM by_region ORDER BY region;

-- A plain delta cannot tell whether the one before had a later row for its key.
\set merge 'SELECT * FROM zipper_merge(''history'', ''feed'', jan(1), date_column => ''at'', mode => ''delta'')'
CALL new_history();
DELETE FROM feed;
INSERT INTO feed VALUES (1, 'late', jan(1) + time '17:00');
:merge;
DELETE FROM feed;
INSERT INTO feed VALUES (1, 'early', jan(1) + time '08:00'), (2, 'early', jan(1) + time '08:00'), (3, 'last', jan(1) + time '18:00');
SELECT refused(:'merge');

-- With that delta's rows it is a rerun.
INSERT INTO feed VALUES (1, 'late', jan(1) + time '17:00');
:merge;

-- Earlier rows that change nothing pass, and do not set the time back.
DELETE FROM feed WHERE id <> 2;
:merge;
UPDATE feed SET v = 'other', at = jan(1) + time '09:00';
SELECT refused_code(:'merge');

-- A time of day in the call says that these rows come last.
SELECT * FROM zipper_merge('history', 'feed', jan(1) + time '19:00', date_column => 'at', mode => 'delta');
SELECT chains();

\i test/regress/end.sql
