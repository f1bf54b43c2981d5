-- A column that the source gains before its first load is new, even if it is named like one of zipper's.
\i test/regress/begin.sql

CALL new_history($$current_column => 'is_current'$$);
ALTER TABLE source ADD end_date date DEFAULT '2020-01-01';
SELECT refused_load(1, '1:a');
SELECT zipper_register('history', on_new_column => 'ignore');
SELECT * FROM load(1, '1:a');

ALTER TABLE source DROP end_date;
CALL new_history($$current_column => 'is_current'$$);
ALTER TABLE source ADD is_current boolean;
SELECT refused_load(1, '1:a');

-- Naming the source again accepts its columns as they are now.
ALTER TABLE source ADD end_date date DEFAULT '2024-01-02';
SELECT zipper_register('history', source => 'source');
SELECT * FROM load(1, '1:a');
SELECT * FROM load(2, '1:a', 'max_delete_ratio => 1');

-- The same holds for a source that was stored on adoption, and then made anew.
CREATE TABLE adopted (id integer, v text, start_date date, end_date date);
CREATE TABLE staged (id integer, v text);
SELECT zipper_register('adopted', key => 'id', source => 'staged');
DROP TABLE staged;
CREATE TABLE staged AS SELECT 1 AS id, text 'a' AS v, jan(9) AS start_date;
SELECT refused_code($$SELECT zipper_merge('adopted', 'staged', jan(1))$$);

\i test/regress/end.sql
