-- Foreign tables as sources, and as partitions that a merge must not open.
\i test/regress/begin.sql

CREATE EXTENSION file_fdw SCHEMA helper;
CREATE SERVER files FOREIGN DATA WRAPPER file_fdw;
CALL new_history();

CREATE FOREIGN TABLE piped (id integer, v text) SERVER files OPTIONS (program 'echo 1,a; echo 2,x', format 'csv');
SELECT * FROM zipper_merge('history', 'piped', jan(1));
ALTER FOREIGN TABLE piped OPTIONS (SET program 'echo 1,b; echo 2,x');
SELECT * FROM zipper_merge('history', 'piped', jan(2));  -- 0 1 0 1
SELECT refused($$SELECT zipper_register('piped', key => 'id')$$);

-- A foreign table is read once: the sequence counts the values that are parsed.
CREATE SEQUENCE rows_read;
CREATE DOMAIN counted AS text CHECK (nextval('rows_read') > 0);
ALTER FOREIGN TABLE piped ALTER v TYPE counted;
ALTER FOREIGN TABLE piped OPTIONS (SET program 'echo 1,c; echo 2,x');
SELECT * FROM zipper_merge('history', 'piped', jan(3));  -- 0 1 0 1
SELECT currval('rows_read');  -- 2

-- date_column prunes the source's partitions: reading the other day's would fail.
CREATE FUNCTION merge_pruned(type text, first_day text, second_day text, third_day text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    DROP TABLE IF EXISTS daily;
    EXECUTE format('CREATE TABLE daily (id integer, v text, dt %s) PARTITION BY RANGE (dt)', type);
    EXECUTE format('CREATE TABLE readable PARTITION OF daily FOR VALUES FROM (%L) TO (%L)', first_day, second_day);
    EXECUTE format($sql$CREATE FOREIGN TABLE unreadable PARTITION OF daily FOR VALUES FROM (%L) TO (%L)
                        SERVER files OPTIONS (program 'false')$sql$, second_day, third_day);
    EXECUTE format('INSERT INTO readable VALUES (1, %L, %L)', 'a', first_day);
    CALL new_history();
    RETURN zipper_merge('history', 'daily', jan(1), date_column => 'dt') || ' '
        || refused_code($call$SELECT zipper_merge('history', 'daily', jan(2), date_column => 'dt')$call$);
END $$;
SELECT type, merge_pruned(type, format(day, 1), format(day, 2), format(day, 3)) FROM (VALUES
    ('date', '2024-01-0%s'), ('timestamp', '2024-01-0%s'), ('timestamptz', '2024-01-0%s'),
    ('text', '2024-01-0%s'), ('varchar(8)', '2024010%s'), ('integer', '2024010%s')) kinds (type, day);

-- A time with a zone counts wherever it lies.  A missing file holds none, but any other failure stops the load.
DROP TABLE daily;
CREATE TABLE daily (id integer, v text, dt text) PARTITION BY RANGE (dt);
CREATE TABLE today PARTITION OF daily FOR VALUES FROM ('2024-01-02') TO ('2024-01-03');
CREATE FOREIGN TABLE yesterday PARTITION OF daily FOR VALUES FROM ('2024-01-01') TO ('2024-01-02')
    SERVER files OPTIONS (program 'echo 2,x,2024-01-01T23:00-05; echo 3,y,2024-01-01', format 'csv');
CREATE FOREIGN TABLE tomorrow PARTITION OF daily FOR VALUES FROM ('2024-01-03') TO ('2024-01-04')
    SERVER files OPTIONS (filename 'not_yet.csv', format 'csv');
INSERT INTO today VALUES (1, 'a', '2024-01-02');
CALL new_history($$mode => 'snapshot'$$);
SELECT * FROM zipper_merge('history', 'daily', jan(2), date_column => 'dt');
SELECT chains();  -- 1:a[2,∞) 2:x[2,∞)
CREATE VIEW shown AS TABLE daily;
CREATE ROLE regress_view_loader;
GRANT USAGE ON SCHEMA scratch, helper TO regress_view_loader;
GRANT ALL ON history, shown TO regress_view_loader;
SET ROLE regress_view_loader;
SELECT * FROM zipper_merge('history', 'shown', jan(2), date_column => 'dt');  -- 0 0 0 2
RESET ROLE;
DROP OWNED BY regress_view_loader;
DROP ROLE regress_view_loader;
ALTER FOREIGN TABLE yesterday OPTIONS (SET program 'echo 2');
SELECT refused($$SELECT zipper_merge('history', 'daily', jan(2), date_column => 'dt')$$);
ALTER FOREIGN TABLE yesterday OPTIONS (SET program 'false');

-- A program that fails is passed over only while there are plain dates, and nothing else.
INSERT INTO today VALUES (4, 'z', '2024-01-02T10:00Z');
SELECT refused_code($$SELECT zipper_merge('history', 'daily', jan(2), date_column => 'dt')$$);
DELETE FROM today;
SELECT refused_code($$SELECT zipper_merge('history', 'daily', jan(2), date_column => 'dt')$$);

-- A time that it held after all is a late row, for snapshots and for events.
INSERT INTO today VALUES (1, 'a', '2024-01-02');
ALTER FOREIGN TABLE tomorrow OPTIONS (DROP filename, ADD program 'echo 1,a,2024-01-03');
CREATE FUNCTION before_and_after(call text, OUT before text, OUT after text) LANGUAGE plpgsql AS $$
BEGIN
    CALL new_history();
    ALTER FOREIGN TABLE yesterday OPTIONS (SET program 'false');
    EXECUTE call;
    before := chains();
    ALTER FOREIGN TABLE yesterday OPTIONS (SET program 'echo 2,x,2024-01-01T23:00-05');
    EXECUTE call;
    after := chains();
END $$;
SELECT * FROM before_and_after($$CALL zipper_backfill('history', 'daily', 'dt', from_date => jan(2))$$);  -- gains 2:x[2,3)
SELECT * FROM before_and_after($$SELECT zipper_apply('history', 'daily', 'dt', from_date => jan(2))$$);  -- gains 2:x[2,∞)

-- Only Greenplum has kinds of storage.
SELECT refused($$SELECT zipper_create('other', 'source', key => 'id', storage => 'ao_column')$$);

\i test/regress/end.sql
