-- No version ends before it starts, however long an hour is and wherever in it an adopted row starts.
\i test/regress/begin.sql

CREATE TABLE feed AS
SELECT 1 AS id, n AS v, start + n * interval '30 minutes' AS at
FROM unnest('{2024-04-06 13:10Z, 2024-10-05 13:40Z}'::timestamptz[]) start, generate_series(0, 6) n;
SELECT zipper_create('history', 'feed', key => 'id', mode => 'delta', date_column => 'at', grain => 'hour',
                     end_inclusive => true, time_zone => 'Australia/Lord_Howe');
SELECT * FROM zipper_apply('history', 'feed');
SELECT v, start_date, end_date FROM history ORDER BY start_date;
SELECT count(*) FROM zipper_check('history', strict => true);
SELECT count(*) FROM history h, history_at(h.start_date) a WHERE a.start_date <> h.start_date;  -- 0

UPDATE history SET start_date = '2024-04-06 13:30Z' WHERE start_date = '2024-04-06 13:00Z';
SELECT problem, detail FROM zipper_check('history');

-- No row shows the step, so it is one that suits the starts.
CREATE TABLE adopted (id integer, v text, start_date timestamp, end_date timestamp);
INSERT INTO adopted VALUES (1, 'a', '2024-01-01 09:30', NULL);
SELECT zipper_register('adopted', key => 'id', grain => 'hour', end_inclusive => true);
CALL fill_source('1:b');
SELECT * FROM zipper_merge('adopted', 'source', '2024-01-01 10:05');
SELECT * FROM adopted ORDER BY start_date;

SELECT zipper_unregister('adopted');
UPDATE adopted SET end_date = '2024-01-01 09:30' WHERE v = 'a';
UPDATE adopted SET start_date = '2024-01-01 10:30' WHERE v = 'b';
SELECT refused($$SELECT zipper_register('adopted', key => 'id', grain => 'hour', end_inclusive => true)$$);

\i test/regress/end.sql
