-- Column grants: no call, helper or message shows a column that the role could not select.
\i test/regress/begin.sql
\i test/regress/roles.sql
CALL set_up_secrets();

-- All of the history but its values.
GRANT SELECT (id, start_date, end_date), INSERT, UPDATE, DELETE ON history TO regress_loader;
GRANT SELECT ON source, dated_source TO regress_loader;
SELECT * FROM try_all_as('loader');

-- All of the source but its values.
GRANT SELECT ON history TO regress_loader;
REVOKE SELECT ON source, dated_source FROM regress_loader;
GRANT SELECT (id) ON source TO regress_loader;
GRANT SELECT (id, dt) ON dated_source TO regress_loader;
SELECT * FROM try_all_as('loader') WHERE call ~ 'merge|backfill|diff$';

-- Errors about the data name keys and values, so the hidden column must not serve in any other role.
SET ROLE regress_loader;
CREATE TABLE ids (id integer, start_date date, end_date date);
CREATE TABLE narrow (id integer, v varchar(2), start_date date, end_date date);
RESET ROLE;
SELECT try_as('loader', $$SELECT zipper_merge('ids', 'source', jan(1), key => 'id', op_column => 'v')$$);
SELECT try_as('loader', $$SELECT zipper_merge('ids', 'source', jan(1), key => 'id', date_column => 'v')$$);
SELECT try_as('loader', $$SELECT zipper_merge('ids', 'source', jan(1), key => 'id', order_by => 'v')$$);
SELECT try_as('loader', $$SELECT zipper_merge('narrow', 'source', jan(1), key => 'id')$$);
SELECT try_as('loader', $$SELECT zipper_diff('narrow', 'source', jan(1), key => 'v')$$);

-- Writing some columns is not enough either.
GRANT SELECT ON source TO regress_loader;
REVOKE INSERT, UPDATE ON history FROM regress_loader;
GRANT INSERT (id, start_date, end_date), UPDATE (id) ON history TO regress_loader;
SELECT try_as('loader', $$SELECT zipper_merge('history', 'source', jan(3))$$);
SELECT try_as('loader', $$SELECT zipper_rollback('history', jan(1))$$);

\i test/regress/drop_roles.sql
