-- Every kind of relation as a source.
\i test/regress/begin.sql

CALL new_history();
SELECT * FROM load(1, '1:a 2:x');

CREATE TABLE names (id integer, v text);
INSERT INTO names VALUES (1, 'b'), (2, 'x'), (3, 'unlisted');
CREATE VIEW joined AS SELECT id, names.v FROM source JOIN names USING (id);
SELECT * FROM zipper_merge('history', 'joined', jan(2));  -- 0 1 0 1

CREATE MATERIALIZED VIEW frozen AS SELECT * FROM names;
SELECT * FROM zipper_merge('history', 'frozen', jan(3));  -- 1 0 0 2
REFRESH MATERIALIZED VIEW frozen WITH NO DATA;
SELECT refused_code($$SELECT zipper_merge('history', 'frozen', jan(4), max_delete_ratio => 1)$$);

CREATE TEMPORARY TABLE staged AS SELECT * FROM names WHERE id < 3;
SELECT * FROM zipper_merge('history', 'staged', jan(4));  -- 0 0 1 2
DROP TABLE staged;

-- An unlogged table, with a child whose rows count too.
CREATE UNLOGGED TABLE parent (id integer, v text);
CREATE TABLE child (extra integer) INHERITS (parent);
INSERT INTO parent VALUES (1, 'b');
INSERT INTO child VALUES (2, 'y', 0);
SELECT * FROM zipper_merge('history', 'parent', jan(5));  -- 0 1 0 1

-- A view of the history itself is read as it was before the merge.
CREATE VIEW shouted AS SELECT id, upper(v) AS v FROM history_current;
SELECT * FROM zipper_merge('history', 'shouted', jan(6));  -- 0 2 0 0
SELECT chains();

-- The transaction's own changes count, and those that it rolled back do not.
BEGIN;
CALL fill_source('1:B 2:z');
SAVEPOINT mistake;
UPDATE source SET v = 'wrong';
ROLLBACK TO mistake;
SELECT * FROM zipper_merge('history', 'source', jan(7));  -- 0 1 0 1
COMMIT;

-- A view is evaluated once by each call.
CREATE SEQUENCE evaluations CACHE 1;
CREATE VIEW counted AS SELECT 1 AS id, nextval('evaluations')::text AS v;
CALL new_history();
SELECT zipper_merge('history', 'counted', jan(2)), chains();  -- 1
SELECT zipper_merge('history', 'counted', jan(2)), chains();  -- 2
SELECT new_row FROM zipper_diff('history', 'counted', jan(2));  -- 3
SELECT nextval('evaluations');  -- 4

-- A history that inherits from its source would be read as part of it, and keep deleted keys alive.
CREATE TABLE heir (start_date date, end_date date) INHERITS (source);
SELECT refused($$SELECT zipper_merge('heir', 'source', jan(1), key => 'id')$$);
ALTER TABLE heir NO INHERIT source;
SELECT zipper_merge('heir', 'source', jan(1), key => 'id'), chains('heir');  -- 1:B[1,∞) 2:z[1,∞)
CREATE TABLE heirs_heir () INHERITS (heir);
SELECT refused_code($$SELECT zipper_merge('heir', 'heirs_heir', jan(2))$$);

\i test/regress/end.sql
