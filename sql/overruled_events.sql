-- A row that ties with an overruled event, after the columns have changed
\i test/regress/begin.sql
CREATE TABLE feed (id int, v text, n int, d date);
CREATE TABLE snap AS SELECT id, text 'snap' AS v, 0 AS n FROM generate_series(1, 3) id;
SELECT zipper_create('h', 'snap', key => 'id', on_new_column => 'add');
INSERT INTO feed SELECT id, 'a', 1, '2024-01-01' FROM snap;
SELECT * FROM zipper_apply('h', 'feed', 'd', consume => true);
SELECT * FROM zipper_merge('h', 'snap', '2024-01-01', mode => 'snapshot');

-- The earlier columns decide: key 1 is corrected, and key 2 repeated.
ALTER TABLE feed ADD w int;
INSERT INTO feed VALUES (1, 'new', 1, '2024-01-01', 5), (2, 'a', 1, '2024-01-01', 5);
SELECT * FROM zipper_apply('h', 'feed', 'd', consume => true);
SELECT id, v, n, w FROM h ORDER BY id;

-- Without one of those columns nothing can tell, so the row must not be consumed.
ALTER TABLE h DROP n;
ALTER TABLE feed DROP n;
INSERT INTO feed VALUES (3, 'new', '2024-01-01', 5);
SELECT * FROM zipper_apply('h', 'feed', 'd', consume => true);
SET client_min_messages = notice;
SELECT * FROM zipper_apply('h', 'feed', 'd');
SELECT id, v, w FROM h ORDER BY id;
SELECT * FROM zipper_correct('h', 'feed', '2024-01-01', NULL);
SELECT id, v, w FROM h ORDER BY id;

\i test/regress/end.sql
