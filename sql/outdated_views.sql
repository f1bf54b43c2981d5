-- An as-of view or a join view is not made anew, so it stops a change to how the rows are read.
\i test/regress/begin.sql

CALL new_history();
ALTER TABLE history ADD gone boolean DEFAULT false;
SELECT zipper_create_as_of_view('history', jan(1));
SELECT refused($$SELECT zipper_register('history', deleted_column => 'gone')$$);
SELECT zipper_register('history', grain => 'day', on_new_column => 'add');
DROP VIEW history_20240101;

SELECT zipper_create_join_view('joined', 'history', 'history');
SELECT refused_code($$SELECT zipper_register('history', open_end => 'infinity')$$);
SELECT zipper_register('history', open_end => 'infinity', force => true);
DROP VIEW joined;

-- Nor is a reader that has lost its comment.
BEGIN;
COMMENT ON VIEW history_current IS 'For the dashboard';
SELECT refused($$SELECT zipper_register('history', deleted_column => 'gone')$$);
ROLLBACK;
BEGIN;
COMMENT ON FUNCTION history_as_of IS NULL;
SELECT refused($$SELECT zipper_register('history', deleted_column => 'gone')$$);
ROLLBACK;

-- A view that only has a reader's name is no obstacle.
DROP VIEW history_current;
CREATE VIEW history_current AS SELECT 1 AS one;
SELECT zipper_register('history', deleted_column => 'gone');

\i test/regress/end.sql
