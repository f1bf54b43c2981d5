\set ECHO none
-- Questions about a query's plan, whose answers are the same on every server.

CREATE FUNCTION helper.plan_nodes(query text) RETURNS SETOF jsonb LANGUAGE plpgsql AS $$
DECLARE
    plan json;
BEGIN
    EXECUTE 'EXPLAIN (FORMAT JSON, COSTS OFF) ' || query INTO plan;
    RETURN QUERY SELECT jsonb_path_query(plan::jsonb, 'strict $.** ? (exists (@."Node Type"))');
END $$;

-- 'function' if an as-of function was not inlined; else whether an index condition names the column.
CREATE FUNCTION helper.access_path(query text, column_name text DEFAULT 'id') RETURNS text LANGUAGE sql AS $$
    SELECT CASE WHEN bool_or(node ->> 'Node Type' = 'Function Scan') THEN 'function'
                WHEN bool_or(node ->> 'Index Cond' ~ ('\m' || column_name || '\M')) THEN 'index on ' || column_name
                ELSE 'scan' END
    FROM plan_nodes(query) node
$$;

-- GPORCA has one node for all the partitions that it scans.
CREATE FUNCTION helper.tables_scanned(query text) RETURNS bigint LANGUAGE sql AS $$
    SELECT sum(coalesce((node ->> 'Number of partitions to scan')::integer, 1))
    FROM plan_nodes(query) node WHERE node ? 'Relation Name'
$$;
\set ECHO all
