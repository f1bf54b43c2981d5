-- Daily snapshots: what opens and closes a version, and reruns of the latest day.
\i test/regress/begin.sql

-- The three calls that a new user makes.
CREATE TABLE users (id integer PRIMARY KEY, name text);
INSERT INTO users VALUES (1, 'Ann'), (2, 'Bo');
SELECT zipper_create('user_history', 'users');
\pset tuples_only off
SELECT * FROM zipper_merge('user_history', 'users', '2020-03-30');
SELECT * FROM user_history_as_of('2020-03-30') ORDER BY id;
\pset tuples_only on

-- A retry reports no change.
CALL new_history();
SELECT * FROM load(1, '1:a');
SELECT * FROM load(2, '1:b');  -- a[1,2) b[2,∞)
SELECT * FROM load(2, '1:b');  -- the same

-- A rerun replaces the day, and can take its change back.
SELECT * FROM load(2, '1:c');  -- a[1,2) c[2,∞)
SELECT * FROM load(2, '1:a');  -- a[1,∞)

-- A key that a rerun lacks leaves no empty version, and one that it brings back leaves no seam.
SELECT * FROM load(3, '1:a 2:x 3:y');
SELECT * FROM load(3, '2:x 3:y');  -- 1:a[1,3)
SELECT * FROM load(3, '1:a 3:y');  -- 1:a[1,∞) 3:y[3,∞)
SELECT * FROM load(4, '1:b 3:y');
SELECT * FROM load(4, '3:y');  -- 1:a[1,4) 3:y[3,∞)
SELECT * FROM load(4, '1:c 3:y');  -- an insert: 1:a[1,4) 1:c[4,∞)

-- A key that returns gets a new version, and the gap is no fault.
CALL new_history();
SELECT * FROM load(1, '1:a 2:x');
SELECT * FROM load(2, '2:x');
SELECT * FROM load(3, '1:a 2:x');  -- 1:a[1,2) 1:a[3,∞)
SELECT count(*) FROM zipper_check('history');

-- Changes to and from NULL count, NULL equals NULL, and the empty string is not NULL.
CALL new_history();
SELECT * FROM load(1, '1:NULL');
SELECT * FROM load(2, '1:a');
SELECT * FROM load(3, '1:NULL');
SELECT * FROM load(4, '1:NULL');  -- NULL[1,2) a[2,3) NULL[3,∞)
SELECT * FROM load(5, '1:');

-- Inclusive ends close on the day before, also after days without a load.
CALL new_history('end_inclusive => true');
SELECT * FROM load(1, '1:a 2:x');
SELECT * FROM load(2, '1:b 2:x');  -- 1:a[1,1]
SELECT * FROM load(9, '1:c');  -- 1:b[2,8] 2:x[1,8]
SELECT * FROM load(9, '1:b 2:x');  -- 1:a[1,1] 1:b[2,∞] 2:x[1,∞]

-- An empty first day is a load too.
CALL new_history();
SELECT * FROM load(1, '');
SELECT * FROM load(2, '1:a');
SELECT loaded_days();

-- purge erases every version of a deleted key, for good.
CALL new_history($$on_delete => 'purge'$$);
SELECT * FROM load(1, '1:a 2:x');
SELECT * FROM load(2, '1:b 2:x');
SELECT * FROM load(4, '2:y');  -- only key 2
SELECT refused_load(3, '1:b 2:x', 'allow_past => true');
SELECT * FROM load(5, '1:b 2:y');  -- 1:b[5,∞)

-- Values that run together alike are still different rows.
CREATE TABLE pair (id integer PRIMARY KEY, a text, b text);
INSERT INTO pair VALUES (1, 'ab', 'c'), (2, NULL, 'x'), (3, '', 'x'), (4, 'x', 'y');
SELECT zipper_create('pair_history', 'pair');
SELECT * FROM zipper_merge('pair_history', 'pair', jan(1));
TRUNCATE pair;
INSERT INTO pair VALUES (1, 'a', 'bc'), (2, 'x', NULL), (3, 'x', ''), (4, 'y', 'x');
SELECT * FROM zipper_merge('pair_history', 'pair', jan(2));  -- 0 4 0 0

-- A table may have nothing but its key.
CREATE TABLE member (id integer PRIMARY KEY);
INSERT INTO member VALUES (1), (2);
SELECT zipper_create('member_history', 'member');
SELECT * FROM zipper_merge('member_history', 'member', jan(1));
UPDATE member SET id = 3 WHERE id = 2;
SELECT * FROM zipper_merge('member_history', 'member', jan(2));  -- 1 0 1 1
SELECT chains('member_history', 'id');

-- A date may be given as a timestamp, whose time of day is dropped.
CALL new_history();
CALL fill_source('1:a');
SELECT * FROM zipper_merge('history', 'source', timestamp '2024-01-03 23:59:59.999');
SELECT * FROM zipper_merge('history', 'source', current_date - interval '1 day');
SELECT chains();
SELECT latest_date = current_date - 1 FROM zipper_tables WHERE history = 'history'::regclass;

-- Merges follow their transaction, with bound parameters as with literals.
CALL new_history();
PREPARE nightly (regclass, regclass, date) AS SELECT * FROM zipper_merge($1, $2, $3);
BEGIN;
EXECUTE nightly('history', 'source', '2024-01-01');
SAVEPOINT first_day;
SELECT * FROM load(3, '1:b');
ROLLBACK TO first_day;
SELECT * FROM load(2, '1:c');  -- not a past date: a[1,2) c[2,∞)
COMMIT;
SELECT loaded_days();

\i test/regress/end.sql
