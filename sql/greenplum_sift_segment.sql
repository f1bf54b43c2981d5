-- Anyone may call the sift of a segment, so it trusts neither its caller nor its arguments.
SET client_min_messages = warning;
CREATE SCHEMA sift;
SET search_path = sift, public;
CREATE TABLE items AS SELECT n AS id, n AS value, n AS secret FROM generate_series(1, 100) n DISTRIBUTED BY (id);
CREATE VIEW items_view AS TABLE items;

CREATE FUNCTION sifted(source text, versions text DEFAULT 'SELECT id, value, false FROM sift.items',
                       key_columns int DEFAULT 1, compared_columns int DEFAULT 1,
                       OUT passed bigint, OUT dropped numeric)
LANGUAGE sql AS $$
    SELECT count(side), sum(dropped)
    FROM zipper_internal.sift_segment(source, versions, key_columns, compared_columns, true, false)
         AS report (side smallint, dropped bigint, id int, value int, flag boolean)
$$;

-- A changed row and a flagged one pass, each with its version
SELECT * FROM sifted('SELECT id, least(value, 99), id = 1 FROM sift.items');

\set VERBOSITY sqlstate

-- Only a plain SELECT from one table
SELECT * FROM sifted('');
SELECT * FROM sifted('DELETE FROM sift.items RETURNING id, value, false');
SELECT * FROM sifted('WITH gone AS (DELETE FROM sift.items RETURNING *) SELECT id, value, false FROM gone');
SELECT * FROM sifted('SELECT id, value, false FROM sift.items; DROP TABLE sift.items');
SELECT * FROM sifted('SELECT id, value, false AS flag INTO sift.copied FROM sift.items');
SELECT * FROM sifted('SELECT id, value, false FROM sift.items FOR UPDATE');
SELECT * FROM sifted('SELECT id, value, false FROM sift.items_view');
SELECT * FROM sifted('SELECT id, (SELECT max(value) FROM sift.items), false FROM sift.items');

-- Only columns that agree with each other, with their counts and with the declared result
SELECT * FROM sifted('SELECT id, value::text, false FROM sift.items');
SELECT * FROM sifted('SELECT id, value FROM sift.items');
SELECT * FROM sifted('SELECT id, value, false FROM sift.items', key_columns => 0);
SELECT * FROM sifted('SELECT id, value, false FROM sift.items', compared_columns => -1);
SELECT * FROM sifted('SELECT id, value, false FROM sift.items', compared_columns => 2147483647);
SELECT * FROM sifted('SELECT id, value, false, secret FROM sift.items');

-- A series: key 1 repeats once and is gone on the 3rd, which its segment must be told of
CREATE TABLE days (id int, value int, time timestamptz) DISTRIBUTED BY (id);
INSERT INTO days VALUES (1, 0, '2024-01-01'), (1, 0, '2024-01-02');
CREATE FUNCTION series_sifted(query text, known_times timestamptz[] DEFAULT '{}',
                              OUT passed bigint, OUT vanished bigint, OUT counted numeric)
LANGUAGE sql AS $$
    SELECT count(*) FILTER (WHERE NOT vanishes), count(*) FILTER (WHERE vanishes), sum(row_count)
    FROM zipper_internal.sift_series_segment(query, 1, 1, true, known_times, false)
         AS report (side smallint, known timestamptz, row_count bigint, time_count int,
                    id int, value int, vanishes boolean, row_time timestamptz)
$$;
SELECT * FROM series_sifted('SELECT id, value, false, time FROM sift.days');
SELECT * FROM series_sifted('SELECT id, value, false, time FROM sift.days', '{2024-01-03,NULL}');
SELECT * FROM series_sifted('SELECT id, value, false FROM sift.days');
SELECT * FROM series_sifted('SELECT id, value, false, value FROM sift.days');
SELECT * FROM series_sifted('DELETE FROM sift.days RETURNING id, value, false, time');

-- What it spills counts as a work file
CREATE TABLE many AS SELECT n AS id, n AS value FROM generate_series(1, 40000) n DISTRIBUTED BY (id);
SET maintenance_work_mem = '1MB';
SELECT * FROM sifted('SELECT id, value, false FROM sift.many', 'SELECT id, value, false FROM sift.many');
SET gp_workfile_limit_per_query = '64kB';
SELECT * FROM sifted('SELECT id, value, false FROM sift.many', 'SELECT id, value, false FROM sift.many');
RESET gp_workfile_limit_per_query;

-- Only what the caller may select
CREATE ROLE regress_sifter;
GRANT USAGE ON SCHEMA sift TO regress_sifter;
SET ROLE regress_sifter;
SELECT * FROM sifted('SELECT id, value, false FROM sift.items');
RESET ROLE;
GRANT SELECT (id, value) ON items TO regress_sifter;
SET ROLE regress_sifter;
SELECT * FROM sifted('SELECT id, value, false FROM sift.items');
SELECT * FROM sifted('SELECT id, secret, false FROM sift.items');
SELECT * FROM sifted('SELECT id, value, false FROM sift.items WHERE secret > 0');
RESET ROLE;
ALTER TABLE items ENABLE ROW LEVEL SECURITY;
SET ROLE regress_sifter;
SELECT * FROM sifted('SELECT id, value, false FROM sift.items');
RESET ROLE;

DROP SCHEMA sift CASCADE;
DROP ROLE regress_sifter;
