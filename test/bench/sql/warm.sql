-- Reads the dataset's tables into shared buffers. A scan of a large table would bypass them; fetches by address do not.
SELECT format($$SELECT count(*) FROM %s WHERE ctid = ANY (ARRAY(
                    SELECT format('(%%s,1)', page)::tid FROM generate_series(0, %s) page))$$,
              oid::regclass, relpages)
FROM pg_class
WHERE relnamespace = current_schema()::regnamespace AND relkind = 'r'
  AND NOT EXISTS (SELECT FROM pg_settings WHERE name = 'gp_role') \gexec
