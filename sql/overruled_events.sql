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

-- Without one of those columns nothing can tell, so the caller must say.  Once is enough.
ALTER TABLE h DROP n;
ALTER TABLE feed DROP n;
INSERT INTO feed VALUES (3, 'a', '2024-01-01', 5);
SELECT * FROM zipper_apply('h', 'feed', 'd', consume => true);
SELECT refused_code($$SELECT zipper_apply('h', 'feed', 'd')$$);
SELECT refused_code($$SELECT zipper_apply('h', 'feed', 'd', on_stale => 'apply')$$);
SELECT refused_code($$SELECT zipper_apply('h', 'feed', 'd', on_stale => 'ignore', consume => true)$$);
SET client_min_messages = notice;
SELECT * FROM zipper_apply('h', 'feed', 'd', on_stale => 'ignore');  -- 0 0 0 1
SELECT * FROM zipper_apply('h', 'feed', 'd');  -- 0 0 0 1
SET client_min_messages = warning;
SELECT v FROM h WHERE id = 3;  -- snap
UPDATE feed SET v = 'new';
SELECT * FROM zipper_apply('h', 'feed', 'd');  -- 0 1 0 0
SELECT v FROM h WHERE id = 3;  -- new

-- The same holds when order_by has grown too, so that the row no longer ties with its entry.
DROP TABLE h, feed CASCADE;
CREATE TABLE feed AS SELECT id, text 'a' AS v, 1 AS n, jan(1) AS d, 5 AS lsn FROM generate_series(1, 4) id;
SELECT zipper_create('h', 'snap', key => 'id', on_new_column => 'add');
SELECT * FROM zipper_apply('h', 'feed', 'd', order_by => 'lsn');
INSERT INTO snap VALUES (4, 'snap', 0);
SELECT * FROM zipper_correct('h', 'snap', jan(1), NULL);
ALTER TABLE feed ADD w int DEFAULT 5, ADD step int DEFAULT 1;
UPDATE feed SET v = 'new' WHERE id = 2;
UPDATE feed SET lsn = 6, w = NULL WHERE id = 3;
DELETE FROM feed WHERE id = 4;
SELECT * FROM zipper_apply('h', 'feed', 'd', order_by => 'lsn, step', consume => true);  -- 0 2 0 1
SELECT rows_of('SELECT id, v FROM h');  -- snap, new, a, snap

ALTER TABLE h DROP n;
ALTER TABLE feed DROP n;
INSERT INTO feed VALUES (4, 'a', jan(1), 5);
SELECT refused_code($$SELECT zipper_apply('h', 'feed', 'd', order_by => 'lsn, step')$$);
SELECT * FROM zipper_apply('h', 'feed', 'd', order_by => 'lsn, step', on_stale => 'ignore');  -- 0 0 0 1
SELECT * FROM zipper_apply('h', 'feed', 'd', order_by => 'lsn, step');  -- 0 0 0 1
SELECT v FROM h WHERE id = 4;  -- snap

\i test/regress/end.sql
