-- Three days of a small table.  Run it with "make demo".
\set ON_ERROR_STOP on
\pset footer off
\pset pager off
\set ECHO queries

CREATE EXTENSION zipper;
CREATE TABLE users (id integer PRIMARY KEY, name text, city text);
SELECT zipper_create('user_history', 'users');

\echo '-- Day 1: three users'
INSERT INTO users VALUES (1, 'Ada', 'London'), (2, 'Bo', 'Beijing'), (3, 'Cy', 'Cairo');
SELECT * FROM zipper_merge('user_history', 'users', '2020-03-28');

\echo '-- Day 2: Ada moves and Di joins'
UPDATE users SET city = 'Paris' WHERE id = 1;
INSERT INTO users VALUES (4, 'Di', 'Delhi');
SELECT * FROM zipper_merge('user_history', 'users', '2020-03-29');

\echo '-- Day 3: Bo moves and Cy leaves'
UPDATE users SET city = 'Shanghai' WHERE id = 2;
DELETE FROM users WHERE id = 3;
SELECT * FROM zipper_merge('user_history', 'users', '2020-03-30');

\echo '-- The history: a row per version'
SELECT * FROM user_history ORDER BY id, start_date;

\echo '-- The table as it was on day 2'
SELECT id, name, city FROM user_history_as_of('2020-03-29') ORDER BY id;
