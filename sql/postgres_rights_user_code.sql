-- Code that hangs on the user's tables runs as the caller, with the caller's search_path, and never
-- as the extension's owner.  Greenplum has no triggers, and its merges need the TEMP right.
\i test/regress/begin.sql
\i test/regress/roles.sql

SET ROLE regress_owner;
CREATE TABLE sightings (place text, who name, path text);
CREATE FUNCTION seen(place text) RETURNS boolean LANGUAGE sql AS $$
    INSERT INTO sightings VALUES (place, current_user, current_setting('search_path')) RETURNING true
$$;
CREATE FUNCTION seen_by_trigger() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM seen(TG_WHEN || ' ' || TG_OP);
    RETURN NEW;
END $$;
CREATE TABLE history (id integer, v text CHECK (seen('check')), start_date date, end_date date,
                      stamp boolean DEFAULT seen('default'));
CREATE TRIGGER before_write BEFORE INSERT OR UPDATE ON history FOR EACH ROW EXECUTE FUNCTION seen_by_trigger();
CREATE TRIGGER after_write AFTER INSERT OR UPDATE OR DELETE ON history FOR EACH ROW EXECUTE FUNCTION seen_by_trigger();
CREATE VIEW watched AS SELECT * FROM source WHERE seen('view');
SELECT zipper_register('history', key => 'id');
GRANT SELECT, INSERT, UPDATE, DELETE ON history, source, watched, sightings TO regress_loader;
RESET ROLE;

BEGIN;
SELECT format('REVOKE TEMPORARY ON DATABASE %I FROM PUBLIC', current_database()) AS revoke_temporary \gset
:revoke_temporary;
SET LOCAL ROLE regress_loader;
SELECT * FROM load(1, '1:a 2:x');
CALL fill_source('1:b 2:x');
SELECT * FROM zipper_merge('history', 'watched', jan(2));
SELECT * FROM zipper_rollback('history', jan(1));
SELECT DISTINCT * FROM sightings ORDER BY place;
ROLLBACK;

\i test/regress/drop_roles.sql
