-- Row security.  A merge that saw only some rows would close or repeat the others, so it is refused.
\i test/regress/begin.sql
\i test/regress/roles.sql
CALL set_up_secrets();
GRANT SELECT, INSERT, UPDATE, DELETE ON history, source, dated_source TO regress_loader;

-- On the history.  Readers get the rows that the policy gives them, which here is none.
ALTER TABLE history ENABLE ROW LEVEL SECURITY;
CREATE POLICY no_secrets ON history USING (v !~ 'secret');
SELECT * FROM try_all_as('loader');

-- The policy does not bind the owner, until it is forced to, nor a role that bypasses it.
SELECT try_as('owner', $$SELECT zipper_merge('history', 'source', jan(3))$$);
ALTER TABLE history FORCE ROW LEVEL SECURITY;
SELECT try_as('owner', $$SELECT zipper_merge('history', 'source', jan(3))$$);
ALTER ROLE regress_loader BYPASSRLS;
SELECT try_as('loader', $$SELECT zipper_diff('history', 'source', jan(3))$$);
ALTER ROLE regress_loader NOBYPASSRLS;

-- Rows that the owner cannot see cannot be adopted, nor taken for a truncated table.
SELECT zipper_unregister('history');
SELECT try_as('owner', $$SELECT zipper_register('history', key => 'id')$$);
ALTER TABLE history DISABLE ROW LEVEL SECURITY;
SELECT zipper_register('history', key => 'id');

-- On the source.
ALTER TABLE source ENABLE ROW LEVEL SECURITY;
ALTER TABLE dated_source ENABLE ROW LEVEL SECURITY;
CREATE POLICY one_key ON source USING (id = 2);
SELECT * FROM try_all_as('loader') WHERE call ~ 'merge|backfill|diff$';

-- Beneath a view, where the view's owner decides whether the policy binds.
SET ROLE regress_loader;
CREATE VIEW loaders_view AS SELECT * FROM source;
SET ROLE regress_owner;
CREATE VIEW owners_view AS SELECT * FROM source;
GRANT SELECT ON owners_view TO regress_loader;
RESET ROLE;
SELECT try_as('loader', $$SELECT zipper_merge('history', 'loaders_view', jan(3))$$);
SET ROLE regress_loader;
SELECT * FROM zipper_merge('history', 'owners_view', jan(3));

-- The policy binds the caller's own queries as before.
SELECT id FROM source;

\i test/regress/drop_roles.sql
