-- Registration: by the first merge and by hand, the key's default, changing settings, and the two views.
\i test/regress/begin.sql

-- The first merge registers with the defaults, and stores the key but none of its options.
CREATE TABLE history (id integer, v text, start_date date, end_date date);
SELECT * FROM load(1, '1:a', $$key => 'id', mode => 'snapshot', max_delete_ratio => 1$$);
SELECT * FROM zipper_tables;

-- zipper_loads has a row per load, reruns too.
SELECT counts FROM load(2, '1:b 2:x');
SELECT counts FROM load(2, '2:x 3:y', $$mode => 'delta'$$);
SELECT history, date, mode, inserted, updated, deleted, unchanged, loaded_by = current_user,
       loaded_at BETWEEN pg_postmaster_start_time() AND clock_timestamp(), duration >= interval '0'
FROM zipper_loads ORDER BY loaded_at;

-- Registering again changes the settings named and keeps the rest.  An empty string resets one.
SELECT zipper_register('history', on_delete => 'purge', mode => 'delta', date_column => 'dt');
SELECT zipper_register('history', on_new_column => 'add');
SELECT on_delete, on_new_column, mode, date_column, latest_date FROM zipper_tables;
SELECT zipper_register('history', on_delete => '', mode => '');
SELECT on_delete, on_new_column, mode, date_column, latest_date FROM zipper_tables;

-- It also switches a stored default off for one merge.
SELECT refused_code($$SELECT load(3, '1:b 2:x 3:y', 'mode => ''snapshot''')$$);
SELECT counts FROM load(3, '1:b 2:x 3:y', $$mode => 'snapshot', date_column => ''$$);

-- Settings that the rows contradict are refused.
SELECT refused($$SELECT zipper_register('history', end_inclusive => true)$$);
SELECT refused($$SELECT zipper_register('history', open_end => 'infinity')$$);

-- So is a key under which the versions overlap.
ALTER TABLE history ADD COLUMN shop integer DEFAULT 1;
SELECT refused_code($$SELECT zipper_register('history', key => 'shop')$$);

-- Unregistering forgets settings and loads, and leaves the rows, which can be adopted again.
SELECT zipper_unregister('history');
SELECT count(*) FROM zipper_tables;
SELECT chains(), loaded_days();
SELECT zipper_register('history', key => 'id');
SELECT loaded_days();
SELECT on_new_column, date_column, adopted_through, latest_date FROM zipper_tables;

-- The key defaults to the history's primary key, less its period and version columns.
CREATE TABLE by_start (id integer, shop integer, start_date date, end_date date, PRIMARY KEY (id, start_date, shop));
CREATE TABLE by_end (id integer, v text, start_date date, end_date date, PRIMARY KEY (id, end_date));
CREATE TABLE by_version (id integer, v text, n integer, start_date date, end_date date, PRIMARY KEY (id, n));
SELECT zipper_register('by_start'), zipper_register('by_end'), zipper_register('by_version', version_column => 'n');

-- A surrogate is passed over for the source's primary key.
CREATE TABLE keyed (id integer PRIMARY KEY, v text);
CREATE TABLE by_serial (row_id serial PRIMARY KEY, id integer, v text, start_date date, end_date date);
CREATE TABLE by_identity (row_id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, id integer, v text, start_date date, end_date date);
SELECT refused($$SELECT zipper_register('by_serial')$$);
SELECT zipper_register('by_serial', source => 'keyed');
SELECT * FROM zipper_merge('by_identity', 'keyed', jan(1));
SELECT history, key, tracked_columns FROM zipper_tables WHERE history::text LIKE 'by%' ORDER BY history::text;

-- A key that is given overrules the primary key.
SELECT zipper_unregister('by_start');
SELECT zipper_register('by_start', key => 'shop, id');
SELECT key FROM zipper_tables WHERE history = 'by_start'::regclass;

\i test/regress/end.sql
