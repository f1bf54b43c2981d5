\echo Use "CREATE EXTENSION zipper" to load this file. \quit

/*
 * The C code reads these functions' arguments by name, and NULL means "not
 * given".  Dates are declared as timestamp: dates and literals convert to it
 * without the connection's time zone having a say, which is not true of
 * timestamptz, and an overload would make every literal ambiguous.
 */

-- Loading

CREATE FUNCTION zipper_merge(
    history regclass, source regclass, date timestamp,
    mode text DEFAULT NULL, date_column text DEFAULT NULL,
    op_column text DEFAULT NULL, order_by text DEFAULT NULL,
    max_delete_ratio float8 DEFAULT NULL, key text DEFAULT NULL,
    allow_past boolean DEFAULT false, allow_future boolean DEFAULT false,
    OUT inserted bigint, OUT updated bigint, OUT deleted bigint, OUT unchanged bigint)
LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION zipper_merge IS
    'Folds one day of the source into the history, and counts the keys inserted, updated, deleted and unchanged';

CREATE FUNCTION zipper_diff(
    history regclass, source regclass, date timestamp,
    mode text DEFAULT NULL, date_column text DEFAULT NULL,
    op_column text DEFAULT NULL, order_by text DEFAULT NULL,
    max_delete_ratio float8 DEFAULT NULL, key text DEFAULT NULL,
    allow_past boolean DEFAULT false, allow_future boolean DEFAULT false,
    OUT action text, OUT key jsonb, OUT changed_columns text[], OUT old_row jsonb, OUT new_row jsonb)
RETURNS SETOF record LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION zipper_diff IS
    'Lists the keys that zipper_merge would insert, update and delete; writes nothing';

CREATE PROCEDURE zipper_backfill(
    history regclass, source regclass, date_column text DEFAULT NULL,
    from_date timestamp DEFAULT NULL, to_date timestamp DEFAULT NULL, reload boolean DEFAULT false,
    mode text DEFAULT NULL, op_column text DEFAULT NULL, order_by text DEFAULT NULL,
    max_delete_ratio float8 DEFAULT NULL, key text DEFAULT NULL,
    allow_past boolean DEFAULT false, allow_future boolean DEFAULT false)
LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON PROCEDURE zipper_backfill IS
    'Merges each date of the source that is not loaded yet, and the latest loaded one, with a commit per day';

CREATE FUNCTION zipper_rollback(
    history regclass, keep_through timestamp, force boolean DEFAULT false,
    OUT removed bigint, OUT reopened bigint)
LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION zipper_rollback IS
    'Undoes every load after keep_through, and counts the versions removed and reopened';

-- Setting up

CREATE FUNCTION zipper_create(
    history text, source regclass, key text DEFAULT NULL,
    start_column text DEFAULT NULL, end_column text DEFAULT NULL,
    open_end text DEFAULT NULL, end_inclusive boolean DEFAULT NULL, time_zone text DEFAULT NULL,
    ignore_columns text DEFAULT NULL, overwrite_columns text DEFAULT NULL,
    current_column text DEFAULT NULL, version_column text DEFAULT NULL,
    on_delete text DEFAULT NULL, on_new_column text DEFAULT NULL, on_missing_column text DEFAULT NULL,
    mode text DEFAULT NULL, date_column text DEFAULT NULL,
    op_column text DEFAULT NULL, order_by text DEFAULT NULL, max_delete_ratio float8 DEFAULT NULL,
    partition_by text DEFAULT NULL, storage text DEFAULT NULL)
RETURNS regclass LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION zipper_create IS
    'Makes and registers a history table shaped like the source, with its indexes and views';

CREATE FUNCTION zipper_register(
    history regclass, key text DEFAULT NULL,
    start_column text DEFAULT NULL, end_column text DEFAULT NULL,
    open_end text DEFAULT NULL, end_inclusive boolean DEFAULT NULL, time_zone text DEFAULT NULL,
    ignore_columns text DEFAULT NULL, overwrite_columns text DEFAULT NULL,
    current_column text DEFAULT NULL, version_column text DEFAULT NULL,
    on_delete text DEFAULT NULL, on_new_column text DEFAULT NULL, on_missing_column text DEFAULT NULL,
    mode text DEFAULT NULL, date_column text DEFAULT NULL,
    op_column text DEFAULT NULL, order_by text DEFAULT NULL, max_delete_ratio float8 DEFAULT NULL,
    partition_by text DEFAULT NULL, source regclass DEFAULT NULL, force boolean DEFAULT false)
RETURNS void LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION zipper_register IS
    'Adopts an existing table as a history, or changes the settings named; an empty string resets one';

CREATE FUNCTION zipper_unregister(history regclass)
RETURNS void LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION zipper_unregister IS
    'Forgets a history''s settings and loads, and leaves its rows';

-- Reading

CREATE FUNCTION zipper_create_views(history regclass)
RETURNS void LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION zipper_create_views IS
    'Makes or rebuilds <history>_as_of(date), _between(from_date, to_date), _current and _periods';

CREATE FUNCTION zipper_create_as_of_view(history regclass, date timestamp, name text DEFAULT NULL)
RETURNS regclass LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION zipper_create_as_of_view IS
    'Makes a view of the history fixed at one date, named <history>_YYYYMMDD by default';

CREATE FUNCTION zipper_diff_dates(
    history regclass, from_date timestamp, to_date timestamp,
    OUT action text, OUT key jsonb, OUT changed_columns text[], OUT old_row jsonb, OUT new_row jsonb)
RETURNS SETOF record LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION zipper_diff_dates IS
    'Lists the keys that differ between two dates of a history';

CREATE FUNCTION zipper_check(
    history regclass, strict boolean DEFAULT false, key text DEFAULT NULL,
    start_column text DEFAULT NULL, end_column text DEFAULT NULL,
    open_end text DEFAULT NULL, end_inclusive boolean DEFAULT NULL, time_zone text DEFAULT NULL,
    ignore_columns text DEFAULT NULL, overwrite_columns text DEFAULT NULL,
    current_column text DEFAULT NULL, version_column text DEFAULT NULL,
    OUT problem text, OUT key jsonb, OUT detail text, OUT hint text)
RETURNS SETOF record LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION zipper_check IS
    'Lists the faults in a history''s chains of versions; strict adds gaps and identical neighbours';

-- Internal objects.  All functions here act with the caller's rights.

CREATE SCHEMA zipper_internal;
COMMENT ON SCHEMA zipper_internal IS 'Internal objects of the zipper extension';
GRANT USAGE ON SCHEMA zipper_internal TO PUBLIC;

CREATE FUNCTION zipper_internal.same_image(anyelement, anyelement)
RETURNS boolean LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'zipper_same_image';
COMMENT ON FUNCTION zipper_internal.same_image IS
    'Internal: whether two values are both NULL or stored alike';

CREATE FUNCTION zipper_internal.lossless_cast(
    value "any", target anyelement, target_typmod integer, column_name text, time_zone text)
RETURNS anyelement LANGUAGE c STABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'zipper_lossless_cast';
COMMENT ON FUNCTION zipper_internal.lossless_cast IS
    'Internal: casts as INSERT does, and refuses a value that would not survive';

-- The cost puts it after the conditions by which a source view leaves out unreadable rows.
CREATE FUNCTION zipper_internal.read_day(value text, column_name text)
RETURNS date LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 20
AS 'MODULE_PATHNAME', 'zipper_read_day';
COMMENT ON FUNCTION zipper_internal.read_day IS
    'Internal: reads YYYY-MM-DD or YYYYMMDD, and refuses other spellings';

CREATE FUNCTION zipper_internal.is_delete(operation text, column_name text)
RETURNS boolean LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'zipper_is_delete';
COMMENT ON FUNCTION zipper_internal.is_delete IS
    'Internal: whether a change feed''s operation deletes its key';

CREATE FUNCTION zipper_internal.owns(history regclass)
RETURNS boolean LANGUAGE c STABLE STRICT AS 'MODULE_PATHNAME', 'zipper_owns';
COMMENT ON FUNCTION zipper_internal.owns IS
    'Internal: whether the current role owns a table';

/*
 * A regclass that reads the name of a missing table as 0.  A dump that leaves out one history
 * still has its rows of the log, and with regclass they would keep all others from being restored.
 */
CREATE TYPE zipper_internal.table_id;
CREATE FUNCTION zipper_internal.table_id_in(cstring)
RETURNS zipper_internal.table_id LANGUAGE c STABLE STRICT AS 'MODULE_PATHNAME', 'zipper_table_id_in';
CREATE FUNCTION zipper_internal.table_id_out(zipper_internal.table_id)
RETURNS cstring LANGUAGE internal STABLE STRICT AS 'regclassout';
CREATE TYPE zipper_internal.table_id (
    INPUT = zipper_internal.table_id_in, OUTPUT = zipper_internal.table_id_out, LIKE = oid);
CREATE CAST (zipper_internal.table_id AS oid) WITHOUT FUNCTION AS IMPLICIT;
CREATE CAST (zipper_internal.table_id AS regclass) WITHOUT FUNCTION AS IMPLICIT;
CREATE CAST (regclass AS zipper_internal.table_id) WITHOUT FUNCTION AS ASSIGNMENT;
COMMENT ON TYPE zipper_internal.table_id IS 'Internal: a table, or 0 for one that was not restored';
COMMENT ON FUNCTION zipper_internal.table_id_in IS 'Internal: reads a table''s name';
COMMENT ON FUNCTION zipper_internal.table_id_out IS 'Internal: prints a table''s name';
COMMENT ON CAST (zipper_internal.table_id AS oid) IS 'Internal: gives the type its operators';
COMMENT ON CAST (zipper_internal.table_id AS regclass) IS 'Internal: for reading zipper''s log';
COMMENT ON CAST (regclass AS zipper_internal.table_id) IS 'Internal: for writing zipper''s log';

/*
 * Every change to a history appends a row here, and nothing updates one: on
 * Greenplum an UPDATE would lock out the merges of all other histories.
 */
CREATE TABLE zipper_internal.log (
    history zipper_internal.table_id NOT NULL
        CONSTRAINT written_by_owner CHECK (zipper_internal.owns(nullif(history::oid, 0))),
    sequence bigint NOT NULL,
    event text NOT NULL,
    date date,
    mode text,
    inserted bigint,
    updated bigint,
    deleted bigint,
    unchanged bigint,
    keys bigint,
    settings jsonb,
    storage_stamp bigint,
    role name NOT NULL,
    started_at timestamptz NOT NULL,
    duration interval NOT NULL
);
ALTER TABLE zipper_internal.log REPLICA IDENTITY FULL;
COMMENT ON TABLE zipper_internal.log IS 'Internal: a row per change to a history or its settings';
COMMENT ON COLUMN zipper_internal.log.history IS 'The history table';
COMMENT ON COLUMN zipper_internal.log.sequence IS 'Counts the history''s rows here; a clash reveals a stale snapshot';
COMMENT ON COLUMN zipper_internal.log.event IS 'settings, unregister, adopt, load, rollback or lock';
COMMENT ON COLUMN zipper_internal.log.date IS 'The date loaded, adopted through or kept through';
COMMENT ON COLUMN zipper_internal.log.mode IS 'snapshot or delta';
COMMENT ON COLUMN zipper_internal.log.inserted IS 'Keys that the load added';
COMMENT ON COLUMN zipper_internal.log.updated IS 'Keys that the load changed';
COMMENT ON COLUMN zipper_internal.log.deleted IS 'Keys that the load removed';
COMMENT ON COLUMN zipper_internal.log.unchanged IS 'Keys that the load found as they were';
COMMENT ON COLUMN zipper_internal.log.keys IS 'Keys that the history then held for the date';
COMMENT ON COLUMN zipper_internal.log.settings IS 'All settings, as an object of strings';
COMMENT ON COLUMN zipper_internal.log.storage_stamp IS 'Changes when the table is truncated, rewritten or restored';
COMMENT ON COLUMN zipper_internal.log.role IS 'Who made the change';
COMMENT ON COLUMN zipper_internal.log.started_at IS 'When the change began';
COMMENT ON COLUMN zipper_internal.log.duration IS 'How long the change took';

/*
 * An ordinary role must be able to dump the log and restore its own part.  It
 * holds names and counts, as the server's statistics views do, and no values.
 */
GRANT SELECT, INSERT ON zipper_internal.log TO PUBLIC;
SELECT pg_catalog.pg_extension_config_dump('zipper_internal.log',
    $$WHERE history::pg_catalog.oid IN (SELECT oid FROM pg_catalog.pg_class WHERE relpersistence <> 't')
      AND pg_catalog.has_table_privilege(history, 'SELECT')$$);

-- A later rollback voids the dates after its own, and unregistering voids everything.
CREATE VIEW zipper_internal.log_in_force AS
SELECT relid AS history, sequence, event, date, mode, inserted, updated, deleted, unchanged, keys,
       settings, storage_stamp, role, started_at, duration
FROM (SELECT *, history::regclass AS relid,
             min(date) FILTER (WHERE event = 'rollback') OVER since AS kept_through,
             bool_or(event = 'unregister') OVER since AS forgotten
      FROM zipper_internal.log
      WINDOW since AS (PARTITION BY history::regclass ORDER BY sequence DESC)) entry
WHERE event = 'unregister' OR (NOT forgotten AND (date > kept_through) IS NOT TRUE);
COMMENT ON VIEW zipper_internal.log_in_force IS 'Internal: the rows of the log that no later row voids';
GRANT SELECT ON zipper_internal.log_in_force TO PUBLIC;

CREATE VIEW zipper_loads AS
SELECT history, date, mode, inserted, updated, deleted, unchanged,
       role AS loaded_by, started_at AS loaded_at, duration
FROM zipper_internal.log_in_force
WHERE event = 'load' AND has_table_privilege(history, 'SELECT')
ORDER BY history, date, sequence;
COMMENT ON VIEW zipper_loads IS 'A row per load that has not been rolled back, for the histories you may read';
COMMENT ON COLUMN zipper_loads.history IS 'The history table';
COMMENT ON COLUMN zipper_loads.date IS 'The date that was loaded';
COMMENT ON COLUMN zipper_loads.mode IS 'snapshot or delta';
COMMENT ON COLUMN zipper_loads.inserted IS 'Keys that the history did not hold for the date';
COMMENT ON COLUMN zipper_loads.updated IS 'Keys whose tracked values changed';
COMMENT ON COLUMN zipper_loads.deleted IS 'Keys that were closed or purged';
COMMENT ON COLUMN zipper_loads.unchanged IS 'Keys of the source that the history already held alike';
COMMENT ON COLUMN zipper_loads.loaded_by IS 'The role that ran the merge';
COMMENT ON COLUMN zipper_loads.loaded_at IS 'When the merge began';
COMMENT ON COLUMN zipper_loads.duration IS 'How long the merge took';

CREATE VIEW zipper_tables AS
SELECT history,
       settings ->> 'key' AS key,
       latest_date,
       adopted_through,
       settings ->> 'tracked_columns' AS tracked_columns,
       settings ->> 'start_column' AS start_column,
       settings ->> 'end_column' AS end_column,
       settings ->> 'open_end' AS open_end,
       settings ->> 'end_inclusive' = 'true' AS end_inclusive,
       settings ->> 'time_zone' AS time_zone,
       settings ->> 'ignore_columns' AS ignore_columns,
       settings ->> 'overwrite_columns' AS overwrite_columns,
       settings ->> 'current_column' AS current_column,
       settings ->> 'version_column' AS version_column,
       settings ->> 'on_delete' AS on_delete,
       settings ->> 'on_new_column' AS on_new_column,
       settings ->> 'on_missing_column' AS on_missing_column,
       settings ->> 'partition_by' AS partition_by,
       settings ->> 'mode' AS mode,
       settings ->> 'date_column' AS date_column,
       settings ->> 'op_column' AS op_column,
       settings ->> 'order_by' AS order_by,
       -- A cast that could fail would let one owner's hand-written row break the view for all.
       substring(settings ->> 'max_delete_ratio'
                 FROM '^[0-9](?:[.][0-9]{1,20})?(?:e-[0-2]?[0-9]{2})?$')::float8 AS max_delete_ratio
FROM (SELECT history,
             (array_agg(settings ORDER BY sequence DESC) FILTER (WHERE event = 'settings'))[1] AS settings,
             max(date) FILTER (WHERE event IN ('load', 'adopt')) AS latest_date,
             max(date) FILTER (WHERE event = 'adopt') AS adopted_through
      FROM zipper_internal.log_in_force
      GROUP BY history) registered
WHERE settings IS NOT NULL AND has_table_privilege(history, 'SELECT');
COMMENT ON VIEW zipper_tables IS 'A row per registered history that you may read, with its settings';
COMMENT ON COLUMN zipper_tables.history IS 'The history table';
COMMENT ON COLUMN zipper_tables.key IS 'The columns that identify a chain of versions';
COMMENT ON COLUMN zipper_tables.latest_date IS 'The latest date loaded or adopted';
COMMENT ON COLUMN zipper_tables.adopted_through IS 'The latest date of the rows that the table came with';
COMMENT ON COLUMN zipper_tables.tracked_columns IS 'The columns, beside the key, whose change makes a version';
COMMENT ON COLUMN zipper_tables.start_column IS 'The column that holds a version''s first day';
COMMENT ON COLUMN zipper_tables.end_column IS 'The column that holds a version''s end';
COMMENT ON COLUMN zipper_tables.open_end IS 'The end of a version that is still open';
COMMENT ON COLUMN zipper_tables.end_inclusive IS 'Whether the end is the last valid day, rather than the day after';
COMMENT ON COLUMN zipper_tables.time_zone IS 'Where a day starts, for timestamptz values';
COMMENT ON COLUMN zipper_tables.ignore_columns IS 'Columns that never cause a version';
COMMENT ON COLUMN zipper_tables.overwrite_columns IS 'Columns that are updated in the open version (type 1)';
COMMENT ON COLUMN zipper_tables.current_column IS 'The flag that marks open versions';
COMMENT ON COLUMN zipper_tables.version_column IS 'The column that numbers a key''s versions';
COMMENT ON COLUMN zipper_tables.on_delete IS 'close a deleted key''s version, or purge all its versions';
COMMENT ON COLUMN zipper_tables.on_new_column IS 'error, add or ignore, for a source column that the history lacks';
COMMENT ON COLUMN zipper_tables.on_missing_column IS 'error or set_null, for a tracked column that the source lacks';
COMMENT ON COLUMN zipper_tables.partition_by IS 'month or year, if merges add partitions as needed';
COMMENT ON COLUMN zipper_tables.mode IS 'Default for merges: snapshot or delta';
COMMENT ON COLUMN zipper_tables.date_column IS 'Default for merges: the source column that dates each row';
COMMENT ON COLUMN zipper_tables.op_column IS 'Default for merges: the source column that marks deletes';
COMMENT ON COLUMN zipper_tables.order_by IS 'Default for merges: the source columns that order a key''s rows';
COMMENT ON COLUMN zipper_tables.max_delete_ratio IS 'Default for merges: the share of keys that a snapshot may lack';

GRANT SELECT ON zipper_tables, zipper_loads TO PUBLIC;

CREATE FUNCTION zipper_internal.follow_ddl()
RETURNS event_trigger LANGUAGE c AS 'MODULE_PATHNAME', 'zipper_follow_ddl';
COMMENT ON FUNCTION zipper_internal.follow_ddl IS
    'Internal: keeps settings and views in step with ALTER and DROP';

CREATE EVENT TRIGGER zipper_before_alter ON ddl_command_start WHEN TAG IN ('ALTER TABLE')
    EXECUTE FUNCTION zipper_internal.follow_ddl();
CREATE EVENT TRIGGER zipper_after_alter ON ddl_command_end WHEN TAG IN ('ALTER TABLE', 'ALTER SCHEMA')
    EXECUTE FUNCTION zipper_internal.follow_ddl();
CREATE EVENT TRIGGER zipper_after_drop ON sql_drop
    EXECUTE FUNCTION zipper_internal.follow_ddl();
COMMENT ON EVENT TRIGGER zipper_before_alter IS 'Lets a history''s columns be retyped or dropped under its views';
COMMENT ON EVENT TRIGGER zipper_after_alter IS 'Makes a history''s settings and views follow its names and columns';
COMMENT ON EVENT TRIGGER zipper_after_drop IS 'Forgets dropped histories';

-- Greenplum runs the sift on each segment, through a function that only it can declare.
DO $do$
BEGIN
    IF EXISTS (SELECT FROM pg_catalog.pg_settings WHERE name = 'gp_role') THEN
        IF pg_get_table_distributedby('zipper_internal.log'::regclass) <> 'DISTRIBUTED BY (history)' THEN
            EXECUTE $$ALTER TABLE zipper_internal.log SET DISTRIBUTED BY (history)$$;
        END IF;
        EXECUTE $$CREATE FUNCTION zipper_internal.sift_segment(
                      source_query text, versions_query text,
                      key_columns integer, compared_columns integer, keep_lone_versions boolean,
                      force_spill boolean)
                  RETURNS SETOF record LANGUAGE c STRICT EXECUTE ON ALL SEGMENTS
                  AS 'MODULE_PATHNAME', 'zipper_sift_segment'$$;
        COMMENT ON FUNCTION zipper_internal.sift_segment IS
            'Internal: the rows of two queries that may differ, among those on each segment';
    END IF;
END
$do$;

-- After the distribution, which on Greenplum a unique index must agree with.
CREATE UNIQUE INDEX log_sequence ON zipper_internal.log (history, sequence) WHERE history <> 0::oid;
