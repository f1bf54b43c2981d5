-- Makes the schemas copy_1 and so on anew, each with a copy of hist that has src as its stored source.
SELECT format('DROP SCHEMA IF EXISTS %1$s CASCADE; CREATE SCHEMA %1$s;
               CREATE TABLE %1$s.hist (LIKE fleet.hist INCLUDING ALL); INSERT INTO %1$s.hist TABLE fleet.hist;
               SELECT zipper_register(''%1$s.hist'', key => ''id'', source => ''fleet.src'')', name),
       format('VACUUM ANALYZE %s.hist', name)
FROM generate_series(1, :copies) n, concat('copy_', n) name \gexec

SELECT array_agg(concat('copy_', n, '.hist')) AS histories FROM generate_series(1, :copies) n \gset
