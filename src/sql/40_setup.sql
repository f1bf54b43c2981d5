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
    partition_by text DEFAULT NULL, storage text DEFAULT NULL,
    grain text DEFAULT NULL, period_column text DEFAULT NULL, deleted_column text DEFAULT NULL,
    surrogate_column text DEFAULT NULL, scope_columns text DEFAULT NULL,
    on_stale text DEFAULT NULL, delete_values text DEFAULT NULL, keep_if_null text DEFAULT NULL,
    unchanged_value text DEFAULT NULL, on_bad_key text DEFAULT NULL)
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
    partition_by text DEFAULT NULL, source regclass DEFAULT NULL, force boolean DEFAULT false,
    grain text DEFAULT NULL, period_column text DEFAULT NULL, deleted_column text DEFAULT NULL,
    surrogate_column text DEFAULT NULL, scope_columns text DEFAULT NULL,
    on_stale text DEFAULT NULL, delete_values text DEFAULT NULL, keep_if_null text DEFAULT NULL,
    unchanged_value text DEFAULT NULL, on_bad_key text DEFAULT NULL)
RETURNS void LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION zipper_register IS
    'Adopts an existing table as a history, or changes the settings named; an empty string resets one';

CREATE FUNCTION zipper_prepare(
    history regclass,
    from_date zipper_internal.moment DEFAULT NULL, to_date zipper_internal.moment DEFAULT NULL,
    source regclass DEFAULT NULL, order_by text DEFAULT NULL, key text DEFAULT NULL)
RETURNS void LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION zipper_prepare IS
    'Makes the ledger, and the partitions for these dates, before a load needs them';

CREATE FUNCTION zipper_unregister(history regclass)
RETURNS void LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION zipper_unregister IS
    'Forgets a history''s settings and loads, and leaves its rows';

-- Reading

CREATE FUNCTION zipper_create_views(history regclass)
RETURNS void LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION zipper_create_views IS
    'Makes or rebuilds <history>_as_of(date), _between(from_date, to_date), _current and _periods';

CREATE FUNCTION zipper_create_as_of_view(history regclass, date zipper_internal.moment, name text DEFAULT NULL)
RETURNS regclass LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION zipper_create_as_of_view IS
    'Makes a view of the history fixed at one date, named <history>_YYYYMMDD by default';

CREATE FUNCTION zipper_check(
    history regclass, strict boolean DEFAULT false, key text DEFAULT NULL,
    start_column text DEFAULT NULL, end_column text DEFAULT NULL,
    open_end text DEFAULT NULL, end_inclusive boolean DEFAULT NULL, time_zone text DEFAULT NULL,
    ignore_columns text DEFAULT NULL, overwrite_columns text DEFAULT NULL,
    current_column text DEFAULT NULL, version_column text DEFAULT NULL,
    grain text DEFAULT NULL, period_column text DEFAULT NULL, deleted_column text DEFAULT NULL,
    surrogate_column text DEFAULT NULL,
    OUT problem text, OUT key jsonb, OUT detail text, OUT hint text)
RETURNS SETOF record LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION zipper_check IS
    'Lists the faults in a history''s chains of versions; strict adds gaps and identical neighbours';
