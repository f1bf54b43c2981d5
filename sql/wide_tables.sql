-- Tables with very many columns, a key of many columns, and values too large for a page.
\i test/regress/begin.sql

CREATE PROCEDURE widen(name text, columns integer) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('CREATE TABLE %I AS SELECT id, %s FROM generate_series(1, 3) id', name,
                   (SELECT string_agg(format('nullif(%s, 0)::smallint AS c%s', n % 7, n), ', ') FROM generate_series(1, columns) n));
END $$;

-- With its key and period, this history has the 1,600 columns that a table may have, less two for _periods.
-- Greenplum stages rows in tables, which need some columns of their own.
SELECT CASE WHEN version() LIKE '%Greenplum%' THEN 1580 ELSE 1595 END AS width \gset
CALL widen('wide', :width - 1);
ALTER TABLE wide ADD COLUMN last smallint DEFAULT 6;
SELECT zipper_create('wide_history', 'wide', key => 'id');
SELECT * FROM zipper_merge('wide_history', 'wide', jan(1));
UPDATE wide SET last = -1, c7 = 0 WHERE id = 2;
SELECT key, changed_columns, old_row -> 'last', new_row -> 'last', (SELECT count(*) = :width + 1 FROM jsonb_object_keys(new_row))
FROM zipper_diff('wide_history', 'wide', jan(3));
SELECT * FROM zipper_merge('wide_history', 'wide', jan(3));  -- 0 1 0 2
SELECT * FROM zipper_merge('wide_history', 'wide', jan(2), allow_past => true);  -- 0 1 0 2
SELECT chains('wide_history', $$id || ':' || last$$);
SELECT changed_columns FROM zipper_diff_dates('wide_history', jan(1), jan(2));
SELECT count(*) FROM zipper_check('wide_history', strict => true);

-- An index has at most 32 columns, of which the start is one.
CALL widen('many_keys', 30);
UPDATE many_keys SET c7 = 0, c14 = 0, c21 = 0, c28 = 0;
SELECT zipper_create('many_keys_history', 'many_keys', key => string_agg('c' || n, ', ') || ', id') FROM generate_series(1, 30) n;
SELECT * FROM zipper_merge('many_keys_history', 'many_keys', jan(1));
UPDATE many_keys SET c30 = -1 WHERE id = 1;
SELECT * FROM zipper_merge('many_keys_history', 'many_keys', jan(2));  -- 1 0 1 2

-- A value is the same whether it is stored plain, compressed or out of line.
CREATE TABLE documents (id integer, v text);
ALTER TABLE documents ALTER v SET STORAGE EXTERNAL;
INSERT INTO documents VALUES (1, 'short'), (2, repeat('ab', 2000)), (3, repeat('ab', 200000));
INSERT INTO documents SELECT 4, string_agg(md5(n::text), '' ORDER BY n) FROM generate_series(1, 1000) n;
CALL new_history();
INSERT INTO source SELECT id, v || '' FROM documents;
SELECT * FROM zipper_merge('history', 'source', jan(1));
SELECT * FROM zipper_merge('history', 'documents', jan(2));  -- 0 0 0 4

-- A change of its last byte counts.
UPDATE documents SET v = left(v, -1) || '!' WHERE id > 2;
SELECT * FROM zipper_merge('history', 'documents', jan(3));  -- 0 2 0 2

-- The history has its own copies.
CREATE TABLE digests AS SELECT id, md5(v) FROM documents;
DROP TABLE documents;
SELECT id, length(v), md5(v) = md5 FROM history_current JOIN digests USING (id) ORDER BY id;

\i test/regress/end.sql
