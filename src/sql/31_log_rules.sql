COMMENT ON TYPE zipper_internal.table_id IS 'Internal: a table, or 0 for one that was not restored';
COMMENT ON FUNCTION zipper_internal.table_id_in IS 'Internal: reads a table''s name';
COMMENT ON FUNCTION zipper_internal.table_id_out IS 'Internal: prints a table''s name';
COMMENT ON FUNCTION zipper_internal.table_id_recv IS 'Internal: receives a table''s name';
COMMENT ON FUNCTION zipper_internal.table_id_send IS 'Internal: sends a table''s name';
COMMENT ON CAST (zipper_internal.table_id AS oid) IS 'Internal: gives the type its operators';
COMMENT ON CAST (zipper_internal.table_id AS regclass) IS 'Internal: for reading zipper''s log';
COMMENT ON CAST (regclass AS zipper_internal.table_id) IS 'Internal: for writing zipper''s log';

COMMENT ON TABLE zipper_internal.log IS 'Internal: a row per change to a history or its settings';
COMMENT ON COLUMN zipper_internal.log.history IS 'The history table';
COMMENT ON COLUMN zipper_internal.log.sequence IS 'Counts the history''s rows here; a failure repeats the last number';
COMMENT ON COLUMN zipper_internal.log.event IS 'settings, source, ledger, unregister, adopt, load, batch, rollback, restore, prune, erase, edit, doubt, baseline, failure or lock';
COMMENT ON COLUMN zipper_internal.log.date IS 'The day loaded, adopted through, kept through or pruned before';
COMMENT ON COLUMN zipper_internal.log.mode IS 'snapshot, delta or correction; NULL for what a rollback left of a batch';
COMMENT ON COLUMN zipper_internal.log.inserted IS 'Keys that the load added';
COMMENT ON COLUMN zipper_internal.log.updated IS 'Keys that the load changed';
COMMENT ON COLUMN zipper_internal.log.deleted IS 'Keys that were closed, purged, erased or found missing';
COMMENT ON COLUMN zipper_internal.log.unchanged IS 'Keys that the load found as they were';
COMMENT ON COLUMN zipper_internal.log.keys IS 'Keys that the history then held for that time, if known';
COMMENT ON COLUMN zipper_internal.log.settings IS 'All settings, as an object of strings';
COMMENT ON COLUMN zipper_internal.log.storage_stamp IS 'Changes when the table is truncated, rewritten or restored';
COMMENT ON COLUMN zipper_internal.log.role IS 'Who made the change';
COMMENT ON COLUMN zipper_internal.log.started_at IS 'When the change began';
COMMENT ON COLUMN zipper_internal.log.duration IS 'How long the change took';
COMMENT ON COLUMN zipper_internal.log.time IS 'The time within the date, cut to the grain; NULL at day grain';
COMMENT ON COLUMN zipper_internal.log.exact IS 'The uncut time, if that is another';
COMMENT ON COLUMN zipper_internal.log.kind IS 'What sort of load it was; NULL if version 1.0 made it';
COMMENT ON COLUMN zipper_internal.log.flags IS 'How the load was made';
COMMENT ON COLUMN zipper_internal.log.rejected IS 'Rows that the load skipped as bad';
COMMENT ON COLUMN zipper_internal.log.first_sequence IS 'The first row of the same call, by which the ledger knows the call';
COMMENT ON COLUMN zipper_internal.log.back_to IS 'A restore voids the loads after this row, and a doubt lets them be repeated';
COMMENT ON COLUMN zipper_internal.log.voids IS 'The batches that the rollback of one scope voids';
COMMENT ON COLUMN zipper_internal.log.source IS 'What zipper_load_all reads while no relation has the stored name';
COMMENT ON COLUMN zipper_internal.log.source_schema IS 'The source''s schema when it was stored';
COMMENT ON COLUMN zipper_internal.log.source_name IS 'Its name then';
COMMENT ON COLUMN zipper_internal.log.source_owner IS 'Its owner then';
COMMENT ON COLUMN zipper_internal.log.ledger IS 'The history''s ledger';
COMMENT ON COLUMN zipper_internal.log.error IS 'The SQLSTATE of a failed load, or NULL once one has succeeded';
COMMENT ON COLUMN zipper_internal.log.open_keys IS 'Keys that had an open version afterwards';
COMMENT ON COLUMN zipper_internal.log.digest IS 'The sum of the hashes of the versions'' periods afterwards';
COMMENT ON COLUMN zipper_internal.log.samples IS 'Where some rows lay afterwards';
COMMENT ON COLUMN zipper_internal.log.remembered_through IS 'No statement in the ledger was later';
COMMENT ON COLUMN zipper_internal.log.ledger_sequence IS 'The last call that is known to have left rows in the ledger';
COMMENT ON COLUMN zipper_internal.log.latest_batch IS 'The time, uncut time, sequence, kind and flags of the latest batch so far';

CREATE FUNCTION zipper_internal.owns(history regclass)
RETURNS boolean LANGUAGE c STABLE STRICT AS 'MODULE_PATHNAME', 'zipper_owns';
COMMENT ON FUNCTION zipper_internal.owns IS
    'Internal: whether the current role owns a table, or else the log';

ALTER TABLE zipper_internal.log ADD CONSTRAINT written_by_owner
    CHECK (zipper_internal.owns(nullif(history::oid, 0)) AND zipper_internal.owns(nullif(ledger::oid, 0)));

SELECT pg_catalog.pg_extension_config_dump('zipper_internal.log',
    $$WHERE history::pg_catalog.oid IN (SELECT oid FROM pg_catalog.pg_class WHERE relpersistence <> 't')
      AND pg_catalog.has_table_privilege(history, 'SELECT')$$);

CREATE FUNCTION zipper_internal.start_of_day(day date, zone text)
RETURNS timestamptz LANGUAGE c STABLE STRICT AS 'MODULE_PATHNAME', 'zipper_start_of_day';
COMMENT ON FUNCTION zipper_internal.start_of_day IS
    'Internal: a day''s first instant, or NULL if the day or the zone is unusable';

CREATE FUNCTION zipper_internal.find_source(schema name, name name, original oid)
RETURNS regclass LANGUAGE c STABLE STRICT AS 'MODULE_PATHNAME', 'zipper_find_source';
COMMENT ON FUNCTION zipper_internal.find_source IS
    'Internal: the relation of that name, or else the original one if it still exists';

-- The rules are those of is_in_force in log.c.
CREATE VIEW zipper_internal.log_in_force AS
SELECT history::regclass, sequence, event, date, mode, inserted, updated, deleted, unchanged, keys,
       settings, storage_stamp, role, started_at, duration, time, rejected,
       zipper_internal.find_source(source_schema, source_name, source) AS source, error
FROM zipper_internal.log entry
WHERE NOT EXISTS (
    SELECT FROM zipper_internal.log later
    WHERE later.history::oid = entry.history::oid AND later.sequence > entry.sequence
      AND later.event IN ('unregister', 'restore', 'rollback')
      AND CASE WHEN later.event = 'unregister' THEN true
               WHEN entry.event NOT IN ('adopt', 'load', 'batch') THEN false
               WHEN later.event = 'restore' THEN entry.sequence > later.back_to
               WHEN later.voids IS NOT NULL THEN entry.sequence = ANY (later.voids)
               ELSE entry.date > later.date OR entry.time > later.time END);
COMMENT ON VIEW zipper_internal.log_in_force IS 'Internal: the rows of the log that no later row voids';
GRANT SELECT ON zipper_internal.log_in_force TO PUBLIC;
