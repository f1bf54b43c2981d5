-- zipper_diff and zipper_diff_dates.
\i test/regress/begin.sql

CREATE TABLE users (id integer PRIMARY KEY, name text, city text);
INSERT INTO users VALUES (1, 'Ann', 'Oslo'), (2, 'Bo', NULL), (3, 'Cy', 'Rome'), (4, 'Di', 'Lima');
CREATE TABLE history (LIKE users, start_date date, end_date date);

-- A diff does not register its table.
SELECT action, key FROM zipper_diff('history', 'users', jan(1)) ORDER BY key;
SELECT count(*) FROM zipper_tables;
SELECT * FROM zipper_merge('history', 'users', jan(1));
SELECT count(*) FROM zipper_diff('history', 'users', jan(2));

TRUNCATE users;
INSERT INTO users VALUES (1, 'Ann', 'Oslo'), (2, 'Bo', 'Bern'), (3, 'Cyd', NULL), (5, 'Ed', 'Kyiv');
\pset tuples_only off
SELECT * FROM zipper_diff('history', 'users', jan(3)) ORDER BY key;
\pset tuples_only on
SELECT action, key FROM zipper_diff('history', 'users', jan(3), mode => 'delta') ORDER BY key;  -- no delete
SELECT chains('history', 'name'), loaded_days();

-- The merge does what the diff said.
SELECT * FROM zipper_merge('history', 'users', jan(3));  -- 1 2 1 1
SELECT * FROM zipper_diff_dates('history', jan(1), jan(3)) ORDER BY key;
SELECT * FROM zipper_diff_dates('history', jan(3), jan(1)) ORDER BY key;

-- A past date is compared with what the history holds for that date, and needs no permission.
SELECT action, key FROM zipper_diff('history', 'users', jan(2)) ORDER BY key;
SELECT count(*) FROM zipper_diff('history', 'users', jan(3));

-- Nor does a future date or a mass delete.
SELECT count(*) FROM zipper_diff('history', 'users', '2924-01-01');
TRUNCATE users;
SELECT action, count(*) FROM zipper_diff('history', 'users', jan(4)) GROUP BY action;

-- Only the two dates matter, not what happened between them.
CALL new_history('end_inclusive => true');
SELECT * FROM load(1, '1:a 2:x 3:p');
SELECT * FROM load(2, '1:b 3:q 4:z');
SELECT * FROM load(3, '1:a 2:x 3:r');
SELECT * FROM zipper_diff_dates('history', jan(1), jan(3)) ORDER BY key;  -- key 3 alone
SELECT action, key FROM zipper_diff_dates('history', jan(2), jan(3)) ORDER BY key;
SELECT action, key FROM zipper_diff_dates('history', jan(0), jan(1)) ORDER BY key;
SELECT count(*) FROM zipper_diff_dates('history', jan(2), jan(2));
SELECT count(*) FROM zipper_diff_dates('history', jan(3), jan(30));

-- A composite key is an object of all its columns.  Ignored and overwritten columns are no change.
CREATE TABLE stock (shop integer, item text, amount integer, seen integer, label text);
INSERT INTO stock VALUES (1, 'pen', 5, 1, 'a'), (1, 'ink', 7, 1, 'a');
SELECT zipper_create('stock_history', 'stock', key => 'shop, item', ignore_columns => 'seen', overwrite_columns => 'label');
SELECT * FROM zipper_merge('stock_history', 'stock', jan(1));
UPDATE stock SET seen = 2, label = 'b', amount = 7;
SELECT * FROM zipper_diff('stock_history', 'stock', jan(2));
SELECT * FROM zipper_merge('stock_history', 'stock', jan(2));  -- 0 1 0 1
SELECT * FROM zipper_diff_dates('stock_history', jan(1), jan(2));

-- A diff in the select list, cut short.
CALL fill_source('7:a 8:b 9:c');
SELECT zipper_diff('history', 'source', jan(4)) IS DISTINCT FROM NULL LIMIT 1;

\i test/regress/end.sql
