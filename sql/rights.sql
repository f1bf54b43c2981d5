-- An ordinary role does its whole job with table grants, and without them reaches nothing.
\i test/regress/begin.sql
\i test/regress/roles.sql
CALL set_up_secrets();

-- The owner may do everything, which also shows that a secret would be noticed.
SELECT * FROM try_all_as('owner');

-- A stranger may do nothing, and does not see the history listed.
SELECT * FROM try_all_as('stranger');
SET ROLE regress_stranger;
SELECT (SELECT count(*) FROM zipper_tables), (SELECT count(*) FROM zipper_loads);
RESET ROLE;

-- A reader reads, but not the source, and changes nothing.  A fixed view needs a grant of its own.
GRANT SELECT ON history TO regress_reader;
SELECT * FROM try_all_as('reader');
SET ROLE regress_reader;
SELECT (SELECT count(*) FROM zipper_tables), (SELECT count(*) FROM zipper_loads);
RESET ROLE;

-- A loader changes rows, but not settings.
GRANT SELECT, INSERT, UPDATE, DELETE ON history TO regress_loader;
GRANT SELECT ON source, dated_source TO regress_loader;
SELECT * FROM try_all_as('loader');

-- It needs each of its grants, even on a day that would not use them all.
CREATE FUNCTION merge_without(privilege text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    outcome text;
BEGIN
    EXECUTE format('REVOKE %s FROM regress_loader', privilege);
    outcome := try_as('loader', $s$SELECT zipper_merge('history', 'source', jan(3))$s$);
    EXECUTE format('GRANT %s TO regress_loader', privilege);
    RETURN outcome;
END $$;
SELECT merge_without('SELECT ON source');
SELECT merge_without('SELECT ON history');
SELECT merge_without('INSERT ON history');
SELECT merge_without('UPDATE ON history');
SELECT merge_without('DELETE ON history');

-- Its load is real, is logged under its name, and leaves it who it was.
SET ROLE regress_loader;
SELECT * FROM zipper_merge('history', 'source', jan(3));
SELECT current_user, chains();
SELECT date, loaded_by FROM zipper_loads ORDER BY date;
RESET ROLE;

-- A grant that goes is missed at once, by a prepared statement too.
SET ROLE regress_reader;
PREPARE first_day AS SELECT v FROM history_as_of(jan(1)) WHERE id = 1;
EXECUTE first_day;
RESET ROLE;
REVOKE SELECT ON history FROM regress_reader;
SELECT try_as('reader', 'EXECUTE first_day');

-- A stranger cannot draw another's table into a history of its own, nor through a view.
SET ROLE regress_stranger;
CREATE TABLE loot (id integer, v text, start_date date, end_date date);
CREATE VIEW peephole AS SELECT * FROM source;
SELECT zipper_register('loot', key => 'id');
RESET ROLE;
SELECT try_as('stranger', $$SELECT zipper_merge('loot', 'source', jan(1))$$);
SELECT try_as('stranger', $$SELECT zipper_merge('loot', 'peephole', jan(1))$$);
SELECT try_as('stranger', $$SELECT zipper_diff('loot', 'source', jan(1))$$);
SELECT try_as('stranger', $$CALL zipper_backfill('loot', 'dated_source', 'dt')$$);
SELECT try_as('stranger', $$CALL zipper_backfill('loot', 'dated_source', 'v')$$);
SELECT try_as('stranger', $$SELECT zipper_create('more_loot', 'source', key => 'id')$$);
SELECT try_as('stranger', $$SELECT zipper_create_as_of_view('history', jan(1), 'spyglass')$$);
SELECT try_as('stranger', $$SELECT zipper_check('history', key => 'v')$$);

-- Nor does an OID get it past a schema that it may not use.
CREATE SCHEMA vault;
CREATE TABLE vault.source AS SELECT * FROM source;
GRANT SELECT ON vault.source TO regress_stranger;
SELECT try_as('stranger', format($$SELECT zipper_diff('loot', %s, jan(1))$$, 'vault.source'::regclass::oid));
SELECT try_as('stranger', $$SELECT zipper_create('vault.loot', 'loot', key => 'id', start_column => 's', end_column => 'e')$$);
DROP SCHEMA vault CASCADE;

-- A view that the owner shares is enough as a source.
SET ROLE regress_owner;
CREATE VIEW shared_source AS SELECT id, length(v)::text AS v FROM source;
GRANT SELECT ON shared_source TO regress_stranger;
SET ROLE regress_stranger;
SELECT * FROM zipper_merge('loot', 'shared_source', jan(1));
RESET ROLE;

-- A loader adds the columns that the owner has allowed, but none of a user's type, whose functions
-- would run as the owner.
SELECT zipper_register('history', on_new_column => 'add');
ALTER TABLE source ADD note text;
SELECT try_as('loader', $$SELECT zipper_merge('history', 'source', jan(4))$$);
CREATE TYPE mood AS ENUM ('calm');
ALTER TABLE source ALTER note TYPE mood USING NULL;
SELECT try_as('loader', $$SELECT zipper_merge('history', 'source', jan(4))$$);
SELECT try_as('owner', $$SELECT zipper_merge('history', 'source', jan(4))$$);
ALTER TABLE source DROP note;

-- Grants on a partitioned table cover its partitions.
SET ROLE regress_owner;
CREATE TABLE parts (id integer, v text) PARTITION BY RANGE (id);
CREATE TABLE all_parts PARTITION OF parts FOR VALUES FROM (0) TO (9);
INSERT INTO parts VALUES (1, 'a'), (2, 'x');
SELECT zipper_create('monthly', 'parts', key => 'id', partition_by => 'month');
GRANT SELECT, INSERT, UPDATE, DELETE ON monthly, parts TO regress_loader;
SET ROLE regress_loader;
SELECT * FROM zipper_merge('monthly', 'parts', jan(1));
UPDATE parts SET v = 'b' WHERE id = 1;
SELECT * FROM zipper_merge('monthly', 'parts', jan(2));
SELECT chains('monthly');
SELECT DISTINCT relowner::regrole FROM pg_class JOIN pg_inherits ON inhrelid = oid WHERE inhparent = 'monthly'::regclass;
RESET ROLE;

\i test/regress/drop_roles.sql
