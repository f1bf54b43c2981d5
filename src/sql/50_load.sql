-- Loading.  The C code reads these functions' arguments by name, and NULL means "not given".

CREATE FUNCTION zipper_merge(
    history regclass, source regclass, date zipper_internal.moment,
    mode text DEFAULT NULL, date_column text DEFAULT NULL,
    op_column text DEFAULT NULL, order_by text DEFAULT NULL,
    max_delete_ratio float8 DEFAULT NULL, key text DEFAULT NULL,
    allow_past boolean DEFAULT false, allow_future boolean DEFAULT false,
    on_stale text DEFAULT NULL, delete_values text DEFAULT NULL, keep_if_null text DEFAULT NULL,
    unchanged_value text DEFAULT NULL, on_bad_key text DEFAULT NULL, scope jsonb DEFAULT NULL,
    OUT inserted bigint, OUT updated bigint, OUT deleted bigint, OUT unchanged bigint)
LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION zipper_merge IS
    'Folds a snapshot or delta of one time into the history, and counts the keys inserted, updated, deleted and unchanged';

CREATE FUNCTION zipper_diff(
    history regclass, source regclass, date zipper_internal.moment,
    mode text DEFAULT NULL, date_column text DEFAULT NULL,
    op_column text DEFAULT NULL, order_by text DEFAULT NULL,
    max_delete_ratio float8 DEFAULT NULL, key text DEFAULT NULL,
    allow_past boolean DEFAULT false, allow_future boolean DEFAULT false,
    on_stale text DEFAULT NULL, delete_values text DEFAULT NULL, keep_if_null text DEFAULT NULL,
    unchanged_value text DEFAULT NULL, on_bad_key text DEFAULT NULL, scope jsonb DEFAULT NULL,
    OUT action text, OUT key jsonb, OUT changed_columns text[], OUT old_row jsonb, OUT new_row jsonb)
RETURNS SETOF record LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION zipper_diff IS
    'Lists the keys that zipper_merge would insert, update, delete and reject; writes nothing';

CREATE FUNCTION zipper_apply(
    history regclass, source regclass, date_column text DEFAULT NULL,
    from_date zipper_internal.moment DEFAULT NULL, to_date zipper_internal.moment DEFAULT NULL,
    consume boolean DEFAULT false, op_column text DEFAULT NULL, order_by text DEFAULT NULL,
    max_delete_ratio float8 DEFAULT NULL, key text DEFAULT NULL,
    allow_past boolean DEFAULT false, allow_future boolean DEFAULT false,
    on_stale text DEFAULT NULL, delete_values text DEFAULT NULL, keep_if_null text DEFAULT NULL,
    unchanged_value text DEFAULT NULL, on_bad_key text DEFAULT NULL, scope jsonb DEFAULT NULL,
    OUT inserted bigint, OUT updated bigint, OUT deleted bigint, OUT unchanged bigint)
LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION zipper_apply IS
    'Applies each row of a change feed at its own time, and counts the events that inserted, updated, deleted and changed nothing';

CREATE PROCEDURE zipper_backfill(
    history regclass, source regclass, date_column text DEFAULT NULL,
    from_date zipper_internal.moment DEFAULT NULL, to_date zipper_internal.moment DEFAULT NULL,
    reload boolean DEFAULT false,
    mode text DEFAULT NULL, op_column text DEFAULT NULL, order_by text DEFAULT NULL,
    max_delete_ratio float8 DEFAULT NULL, key text DEFAULT NULL,
    allow_past boolean DEFAULT false, allow_future boolean DEFAULT false,
    on_stale text DEFAULT NULL, delete_values text DEFAULT NULL, keep_if_null text DEFAULT NULL,
    unchanged_value text DEFAULT NULL, on_bad_key text DEFAULT NULL, scope jsonb DEFAULT NULL)
LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON PROCEDURE zipper_backfill IS
    'Loads all that the history lacks from a source of dated snapshots or deltas, and commits';

CREATE FUNCTION zipper_correct(
    history regclass, source regclass,
    from_date zipper_internal.moment, to_date zipper_internal.moment DEFAULT NULL,
    op_column text DEFAULT NULL, delete_values text DEFAULT NULL,
    OUT inserted bigint, OUT updated bigint, OUT deleted bigint, OUT unchanged bigint)
LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION zipper_correct IS
    'Gives the source''s keys these values from from_date through to_date, and leaves all else as it is';

CREATE FUNCTION zipper_diff_dates(
    history regclass, from_date zipper_internal.moment, to_date zipper_internal.moment,
    OUT action text, OUT key jsonb, OUT changed_columns text[], OUT old_row jsonb, OUT new_row jsonb)
RETURNS SETOF record LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION zipper_diff_dates IS
    'Lists the keys that differ between two times of a history';

CREATE FUNCTION zipper_internal.is_delete(operation text, column_name text)
RETURNS boolean LANGUAGE c IMMUTABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'zipper_is_delete';
COMMENT ON FUNCTION zipper_internal.is_delete IS
    'Internal: whether a change feed''s operation deletes its key';

CREATE FUNCTION zipper_internal.pack_bits(bits boolean[])
RETURNS bytea LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'zipper_pack_bits';
COMMENT ON FUNCTION zipper_internal.pack_bits IS
    'Internal: which columns a partial update sets, as the ledger stores that';

CREATE FUNCTION zipper_internal.receipt(seed bigint, VARIADIC "values" "any")
RETURNS bigint LANGUAGE c STABLE PARALLEL SAFE AS 'MODULE_PATHNAME', 'zipper_receipt';
COMMENT ON FUNCTION zipper_internal.receipt IS
    'Internal: a hash by which a row that was applied is found again in its feed';

-- Greenplum folds on each segment, through a function that only it can declare.
DO $do$
BEGIN
    IF EXISTS (SELECT FROM pg_catalog.pg_settings WHERE name = 'gp_role') THEN
        EXECUTE $$CREATE FUNCTION zipper_internal.fold_segment(plan bytea, tables regclass[])
                  RETURNS SETOF record LANGUAGE c STRICT EXECUTE ON ALL SEGMENTS
                  AS 'MODULE_PATHNAME', 'zipper_fold_segment'$$;
        COMMENT ON FUNCTION zipper_internal.fold_segment IS
            'Internal: the edits that a load makes to the keys of each segment';
    END IF;
END
$do$;
