-- From here on, nothing is to be found in a schema that users can write to.
SET LOCAL search_path = pg_catalog, pg_temp;

-- The same columns as in a dump, and likewise without the rows of tables that are gone
INSERT INTO zipper_internal.log (
    history, sequence, event, date, mode, inserted, updated, deleted, unchanged, keys,
    settings, storage_stamp, role, started_at, duration)
SELECT history::regclass, sequence, event, date, mode, inserted, updated, deleted, unchanged, keys,
       settings, storage_stamp, role, started_at, duration
FROM zipper_old_internal.log
WHERE history::oid IN (SELECT oid FROM pg_class);

CREATE FUNCTION zipper_old_internal.run_outside_extension(statement text)
RETURNS void LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'zipper_run_outside_extension';

-- The objects that have a successor of the same name, and those that have none
CREATE VIEW zipper_old_internal.objects AS
WITH members AS (
    SELECT o.*, schema::regnamespace::text IN ('zipper_old_internal', 'zipper_old_calls') AS is_old
    FROM (SELECT tableoid, oid, 'ROUTINE', proname, oid::regprocedure::text, pronamespace, proowner,
                 coalesce(proacl, acldefault('f', proowner))
          FROM pg_proc
          UNION ALL
          SELECT tableoid, oid, 'TABLE', relname, oid::regclass::text, relnamespace, relowner,
                 coalesce(relacl, acldefault('r', relowner))
          FROM pg_class
          UNION ALL
          SELECT tableoid, oid, 'SCHEMA', replace(nspname, '_old', '')::name, nspname::text, oid, nspowner,
                 coalesce(nspacl, acldefault('n', nspowner))
          FROM pg_namespace) o (catalog, oid, kind, name, identity, schema, owner, acl)
    JOIN pg_depend d ON d.classid = o.catalog AND d.objid = o.oid AND d.deptype = 'e'
    JOIN pg_extension e ON d.refobjid = e.oid AND e.extname = 'zipper')
SELECT former.*, successor.owner AS new_owner, successor.acl AS new_acl,
       -- A call keeps its old arguments here, so that zipper_before_grant includes the new calls like it.
       CASE WHEN former.schema = 'zipper_old_calls'::regnamespace
            THEN replace(former.identity, 'zipper_old_calls.', successor.schema::regnamespace || '.')
            ELSE successor.identity END AS successor
FROM members former
LEFT JOIN members successor
    ON (successor.kind, successor.name) = (former.kind, former.name) AND NOT successor.is_old
WHERE former.is_old;

-- A replica's session would not fire zipper_before_grant.
SET LOCAL session_replication_role = origin;

-- Grants.  pg_dump would take those of a script for the extension's own, and leave them out.
DO $do$
DECLARE
    statement text;
BEGIN
    FOR statement IN
        WITH wanted AS (
            SELECT kind, successor, grantee, privilege_type, is_grantable
            FROM zipper_old_internal.objects, aclexplode(acl)
            WHERE successor IS NOT NULL AND grantee NOT IN (owner, new_owner)
        ), given AS (
            SELECT kind, successor, grantee, privilege_type, is_grantable
            FROM zipper_old_internal.objects, aclexplode(new_acl)
            WHERE grantee NOT IN (owner, new_owner)
        )
        SELECT format(form, privilege_type, kind, successor,
                      CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,
                      CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END)
        FROM (SELECT 1, 'REVOKE %s ON %s %s FROM %s', * FROM (TABLE given EXCEPT TABLE wanted) surplus
              UNION ALL
              SELECT 2, 'GRANT %s ON %s %s TO %s %s', * FROM (TABLE wanted EXCEPT TABLE given) missing
             ) changes (step, form)
        ORDER BY step
    LOOP
        PERFORM zipper_old_internal.run_outside_extension(statement);
    END LOOP;
END
$do$;

-- Users' views and functions that call zipper.  A script may replace only the extension's members.
DO $do$
DECLARE
    calls text := (SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'zipper');
    dependent record;
BEGIN
    FOR dependent IN
        WITH dependents AS (
            SELECT d.classid, d.objid
            FROM pg_depend d
            JOIN zipper_old_internal.objects o ON (d.refclassid, d.refobjid) = (o.catalog, o.oid)
            WHERE o.successor IS NOT NULL AND o.kind <> 'SCHEMA'
        )
        SELECT 'VIEW ' || v.oid::regclass AS object,
               format('CREATE OR REPLACE VIEW %s %s AS %s', v.oid::regclass,
                      'WITH (' || array_to_string(v.reloptions, ', ') || ')',
                      pg_get_viewdef(v.oid)) AS definition
        FROM pg_rewrite r JOIN pg_class v ON v.oid = r.ev_class
        WHERE (r.tableoid, r.oid) IN (TABLE dependents) AND v.relkind = 'v'
          AND v.relnamespace <> 'zipper_old_internal'::regnamespace
        UNION ALL
        SELECT 'ROUTINE ' || p.oid::regprocedure, pg_get_functiondef(p.oid)
        FROM pg_proc p
        WHERE (p.tableoid, p.oid) IN (TABLE dependents)
    LOOP
        EXECUTE 'ALTER EXTENSION zipper ADD ' || dependent.object;
        EXECUTE replace(replace(dependent.definition, 'zipper_old_calls.', calls || '.'),
                        'zipper_old_internal.', 'zipper_internal.');
        EXECUTE 'ALTER EXTENSION zipper DROP ' || dependent.object;
    END LOOP;
END
$do$;

-- Logical replication knows the log by its OID.
DO $do$
DECLARE
    old_log regclass := 'zipper_old_internal.log';
    found_name name;
BEGIN
    FOR found_name IN
        SELECT pubname FROM pg_publication p JOIN pg_publication_rel r ON r.prpubid = p.oid
        WHERE r.prrelid = old_log
    LOOP
        EXECUTE format('ALTER PUBLICATION %I ADD TABLE zipper_internal.log', found_name);
    END LOOP;
    FOR found_name IN
        SELECT subname FROM pg_subscription s JOIN pg_subscription_rel r ON r.srsubid = s.oid
        WHERE r.srrelid = old_log
    LOOP
        RAISE WARNING 'subscription "%" no longer receives zipper''s log', found_name
            USING HINT = format('Run ALTER SUBSCRIPTION %I REFRESH PUBLICATION.', found_name);
    END LOOP;
END
$do$;

-- Whatever else stands on the old objects makes the update fail here, and is named.
DO $do$
DECLARE
    routines text := (SELECT string_agg(identity, ', ') FROM zipper_old_internal.objects
                      WHERE kind = 'ROUTINE' AND name NOT IN ('table_id_in', 'table_id_out'));
    obstacles text;
BEGIN
    DROP VIEW zipper_old_internal.objects, zipper_old_internal.log_in_force;
    ALTER EXTENSION zipper DROP TABLE zipper_old_internal.log;
    DROP TABLE zipper_old_internal.log;
    EXECUTE 'DROP ROUTINE ' || routines;

    -- A type and its functions can go only by CASCADE, which must take nothing of a user's.
    SELECT string_agg(pg_describe_object(classid, objid, objsubid), ', ') INTO obstacles
    FROM pg_depend
    WHERE refobjid = 'zipper_old_internal.table_id'::regtype AND deptype = 'n'
      AND (classid, objid) NOT IN (SELECT classid, objid FROM pg_depend WHERE deptype = 'e');
    IF obstacles IS NOT NULL THEN
        RAISE dependent_objects_still_exist USING
            MESSAGE = 'cannot update zipper while other objects have the type zipper_internal.table_id',
            DETAIL = 'They are: ' || obstacles || '.',
            HINT = 'Change their type to regclass, or drop them.';
    END IF;
    DROP TYPE zipper_old_internal.table_id CASCADE;
    DROP SCHEMA zipper_old_internal, zipper_old_calls;
END
$do$;
