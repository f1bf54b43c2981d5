-- Equal keys meet in the sift, and unequal ones stay apart where their type's own hash collides.
\set ECHO none
\i sql/include/sift.sql
\set ECHO all

-- The hash of a bigint folds its halves together
CREATE TABLE folded AS
SELECT high::bigint << 32 | low AS id, 0 AS value FROM generate_series(1, 10) high, generate_series(1, 10) low;
CALL load('folded_history', 'folded', 'id');
SELECT * FROM changes('folded_history', 'folded');

-- The hash of a numeric drops its sign.  In a delta, a key that missed its version would be an insert.
CREATE TABLE signed AS SELECT n::numeric AS id, 0 AS value FROM generate_series(-5, 5) n;
CALL load('signed_history', 'signed', 'id');
UPDATE signed SET id = id * 1.0 WHERE id IN (-2, 0);
SELECT * FROM changes('signed_history', 'signed', 'delta');

-- Other keys that are equal without being stored alike
CREATE TABLE loose (ratio float8, span interval, code bpchar, value int);
INSERT INTO loose VALUES (0, '1 hour', 'a', 0), (1, '1 day', 'a', 0), (2, '1 hour', 'a', 0), (3, '1 hour', 'a', 0);
CALL load('loose_history', 'loose', 'ratio, span, code');
TRUNCATE loose;
INSERT INTO loose VALUES ('-0', '1 hour', 'a', 0), (1, '24 hours', 'a', 0), (2, '1 hour', 'a  ', 0), (3, '1 hour', 'a', 0);
SELECT * FROM changes('loose_history', 'loose', 'delta');

-- Types that have no hash function, but are equal only if stored alike
CREATE TABLE plain AS SELECT (n / 4)::money AS price, (n % 4)::bit(2) AS mask, 0 AS value FROM generate_series(0, 19) n;
CALL load('plain_history', 'plain', 'price, mask');
SELECT * FROM changes('plain_history', 'plain');

-- With no hash at all, the rows that agree in the rest of the key pass together
CREATE TABLE unhashed (id int, words tsvector, value int);
INSERT INTO unhashed VALUES (1, 'a', 0), (1, 'b', 0), (2, 'a', 0), (3, 'a', 0);
CALL load('unhashed_history', 'unhashed', 'id, words');
UPDATE unhashed SET words = 'c' WHERE id = 3;
SELECT * FROM changes('unhashed_history', 'unhashed');

-- The columns of a key are not interchangeable, nor is the boundary between them
CREATE TABLE halves (head text, tail text, value int);
INSERT INTO halves VALUES ('a', 'b', 0), ('b', 'a', 0), ('ab', '', 0), ('', 'ab', 0);
CALL load('halves_history', 'halves', 'head, tail');
SELECT * FROM changes('halves_history', 'halves');

-- A second copy of an unchanged row is noticed, as is a NULL in a key
\set VERBOSITY sqlstate
INSERT INTO halves VALUES ('a', 'b', 0);
SELECT count(*) FROM zipper_diff('halves_history', 'halves', '2020-01-02');
INSERT INTO folded VALUES (NULL, 0);
SELECT count(*) FROM zipper_diff('folded_history', 'folded', '2020-01-02');

DROP SCHEMA sift CASCADE;
