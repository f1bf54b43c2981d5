-- Sets the psql variables that fit the baselines to the columns of hist.
SELECT string_agg(name, ', ') AS columns,
       string_agg('s.' || name, ', ') AS source_values,
       string_agg('h.' || name, ', ') AS history_values,
       string_agg(format('h.%1$s = s.%1$s', name), ' AND ') FILTER (WHERE is_key) AS same_key,
       min(name) FILTER (WHERE is_key) AS key_column,
       string_agg(format('%1$L, s.%1$s', name), ', ') AS source_pairs,
       string_agg(format('%1$L, h.%1$s', name), ', ') AS history_pairs,
       string_agg(format('CASE WHEN s.%1$s IS DISTINCT FROM h.%1$s THEN %1$L END', name), ', ') AS changed_names
FROM (SELECT attname::text AS name, attnum = ANY (indkey) AS is_key
      FROM pg_attribute JOIN pg_index ON indrelid = attrelid AND indisprimary
      WHERE attrelid = 'hist'::regclass AND attnum > 0 AND NOT attisdropped
        AND attname NOT IN ('start_date', 'end_date')
      ORDER BY attnum) loaded \gset
