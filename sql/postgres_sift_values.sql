-- The sift drops rows whose values are alike, however they are stored, and no others.
\set ECHO none
\i sql/include/sift.sql
\set ECHO all

-- Changes that leave the same bytes in the same order
CREATE TABLE pairs (id int, a text, b text, m smallint, n smallint);
INSERT INTO pairs VALUES
    (1, 'ab', 'c', 0, 0), (2, 'a', NULL, 0, 0), (3, '', '', 0, 0),
    (4, '', '', 7, NULL), (5, '', '', 0, 0), (6, NULL, NULL, NULL, NULL);
CALL load('pairs_history', 'pairs', 'id');
TRUNCATE pairs;
INSERT INTO pairs VALUES
    (1, 'a', 'bc', 0, 0), (2, NULL, 'a', 0, 0), (3, '', NULL, 0, 0),
    (4, '', '', NULL, 7), (5, '', '', 0, NULL), (6, NULL, NULL, NULL, NULL);
SELECT * FROM changes('pairs_history', 'pairs');

-- Every length up to 300, with a short header on one side and a long one on the other
CREATE TABLE lengths (id int, body text);
ALTER TABLE lengths ALTER body SET STORAGE plain;
INSERT INTO lengths SELECT n, repeat('x', n) FROM generate_series(1, 300) n;
CREATE TABLE packed AS SELECT * FROM lengths;
CALL load('lengths_history', 'packed', 'id');
SELECT * FROM changes('lengths_history', 'lengths');
UPDATE lengths SET body = left(body, -1) || 'y';
SELECT count(*) FROM changes('lengths_history', 'lengths');

-- Compressed, out of line, and both, against the same values stored uncompressed
CREATE VIEW texts (id, body) AS
SELECT n, repeat('ab', 5000) FROM generate_series(1, 2) n
UNION ALL
SELECT n, string_agg(md5(part::text), '' ORDER BY part) FROM generate_series(3, 4) n, generate_series(1, 300) part GROUP BY n
UNION ALL
SELECT n, repeat('abc', 200000) FROM generate_series(5, 6) n;
CALL load('texts_history', 'texts', 'id');
CREATE TABLE uncompressed (id int, body text);
ALTER TABLE uncompressed ALTER body SET STORAGE external;
INSERT INTO uncompressed SELECT id, CASE id % 2 WHEN 0 THEN left(body, -1) || '!' ELSE body END FROM texts;
SELECT * FROM changes('texts_history', 'uncompressed');

-- An array that a function hands over in its expanded form
CREATE FUNCTION grown(n int) RETURNS int[] LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    list int[] := '{}';
BEGIN
    list[1] := n;
    RETURN list;
END
$$;
CREATE TABLE lists AS SELECT n AS id, ARRAY[n] AS list FROM generate_series(1, 5) n;
CALL load('lists_history', 'lists', 'id');
CREATE VIEW expanded AS SELECT id, grown(least(id, 4)) AS list FROM lists;
SELECT * FROM changes('lists_history', 'expanded');

-- Each width and alignment, with NULLs in every pattern and in both bytes of their bitmap
CREATE TABLE mixed AS
SELECT n AS id,
       CASE WHEN n & 1 = 0 THEN n % 3 = 0 END AS flag,
       CASE WHEN n & 2 = 0 THEN -n::bigint END AS big,
       CASE WHEN n & 4 = 0 THEN repeat('t', n % 9) END AS label,
       CASE WHEN n & 8 = 0 THEN -n::smallint END AS small,
       CASE WHEN n & 16 = 0 THEN n * interval '1 hour' END AS span,
       CASE WHEN n & 32 = 0 THEN md5(n::text)::uuid END AS token,
       CASE WHEN n & 64 = 0 THEN -n::real END AS ratio,
       CASE WHEN n & 128 = 0 THEN n::text::name END AS tag,
       CASE WHEN n & 256 = 0 THEN point(n, n) END AS spot,
       'same'::text AS added
FROM generate_series(0, 511) n;
CALL load('mixed_history', 'mixed', 'id');

-- The same rows in another column order, past a dropped column, and older than a column
CREATE TABLE shuffled AS
SELECT spot, tag, md5(id::text) AS dropped, ratio, token, span, id, small, label, big, flag FROM mixed;
ALTER TABLE shuffled DROP dropped, ADD added text DEFAULT 'same';
UPDATE shuffled SET added = added WHERE id % 100 = 1;
UPDATE shuffled SET added = NULL WHERE id = 10;
UPDATE shuffled SET spot = point(20, 21) WHERE id = 20;
UPDATE shuffled SET ratio = 0 WHERE id = 64;
SELECT * FROM changes('mixed_history', 'shuffled');
CREATE VIEW executed AS SELECT * FROM shuffled OFFSET 0;
SELECT * FROM changes('mixed_history', 'executed');

-- Pages of a few wide rows between pages of many narrow ones
CREATE TABLE uneven AS SELECT n AS id, repeat('w', n / 150 % 2 * 1900) AS body FROM generate_series(1, 1000) n;
CALL load('uneven_history', 'uneven', 'id');
UPDATE uneven SET body = left(body, -1) || '!' WHERE id IN (149, 150, 299, 300);
SELECT * FROM changes('uneven_history', 'uneven');

DROP SCHEMA sift CASCADE;
