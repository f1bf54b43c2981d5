-- zipper_prepare makes ahead what loads would make, and changes no result.
\i test/regress/begin.sql

CREATE VIEW made AS
SELECT string_agg(relname, ' ' ORDER BY relname) FROM pg_class
WHERE relnamespace = 'scratch'::regnamespace AND relkind = 'r' AND relname LIKE 'history%';

-- A load of 1 January writes an inclusive end in December.
CALL new_history($$partition_by => 'month', end_inclusive => true$$);
SELECT zipper_prepare('history', jan(1), jan(33));
SELECT zipper_prepare('history', jan(5), jan(6));
TABLE made;
SELECT * FROM load(1, '1:a');
SELECT * FROM load(33, '1:b');

-- The ledger may stay empty, and its orders have the source's types.
VACUUM FULL history;
SELECT * FROM load(34, '1:c');
SELECT zipper_prepare('history', order_by => 'id, v');
SELECT columns_of('history_ledger');

-- An order of a new type cannot be compared with the remembered ones, so it must be accepted first.
SELECT * FROM load(35, '1:d', $$mode => 'delta', order_by => 'id'$$);
SELECT refused_load(35, '1:e', $$mode => 'delta', order_by => 'v'$$);
SELECT zipper_prepare('history', order_by => 'v');
SELECT * FROM load(35, '1:e', $$mode => 'delta', order_by => 'v'$$);

SELECT refused($$SELECT zipper_prepare('history', jan(1))$$);
SELECT refused($$SELECT zipper_prepare('history', jan(1), 'infinity')$$);
CREATE TABLE adopted (id integer, v text, start_date date, end_date date);
SELECT zipper_register('adopted', key => 'id', order_by => 'v');
SELECT refused($$SELECT zipper_prepare('adopted')$$);

\i test/regress/end.sql
