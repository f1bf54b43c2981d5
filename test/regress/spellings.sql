\set ECHO none
-- The ways in which hand-kept tables spell their periods, and a table kept in any one of them.

-- spelling is an expression that spells the date d; open_end is a literal.
CREATE VIEW helper.spellings (number, type, spelling, open_end) AS VALUES
    (1, 'date', 'd', '9999-12-31'),
    (2, 'date', 'd', '2199-12-31'),
    (3, 'date', 'd', 'infinity'),
    (4, 'date', 'd', NULL),
    (5, 'timestamp', 'd + time_of_day', '9999-12-31 00:00:00'),
    (6, 'timestamp', 'd + time_of_day', '9999-12-31 23:59:59'),
    (7, 'timestamp(0)', 'd + time_of_day', NULL),
    (8, 'timestamptz', '(d + time_of_day) AT TIME ZONE ''UTC''', 'infinity'),
    (9, 'timestamptz', '(d + time_of_day) AT TIME ZONE ''UTC''', '2999-12-31 00:00:00+00'),
    (10, 'text', 'to_char(d, ''YYYY-MM-DD'')', '9999-12-31'),
    (11, 'text', 'to_char(d, ''YYYY-MM-DD'')', '9999-99-99'),
    (12, 'text', 'to_char(d, ''YYYY-MM-DD'')', NULL),
    (13, 'varchar(10)', 'to_char(d, ''YYYY-MM-DD'')', '3000-12-31'),
    (14, 'text', 'to_char(d, ''YYYYMMDD'')', '99991231'),
    (15, 'text', 'to_char(d, ''YYYYMMDD'')', NULL),
    (16, 'char(8)', 'to_char(d, ''YYYYMMDD'')', '99999999'),
    (17, 'integer', 'to_char(d, ''YYYYMMDD'')::integer', '99991231'),
    (18, 'integer', 'to_char(d, ''YYYYMMDD'')::integer', NULL),
    (19, 'bigint', 'to_char(d, ''YYYYMMDD'')::bigint', '99999999');

-- Makes kept(id, v, since, until), where each of the keys has a[1,3) b[3,∞).
CREATE PROCEDURE helper.keep_by_hand(spelling_number integer, inclusive boolean, keys integer) LANGUAGE plpgsql AS $$
DECLARE
    how record;
BEGIN
    SELECT * INTO how FROM spellings WHERE number = spelling_number;
    DROP TABLE IF EXISTS kept CASCADE;
    EXECUTE format('CREATE TABLE kept (id integer, v text, since %s, until %1$s)', how.type);
    EXECUTE format($sql$
        WITH spelled AS (
            SELECT name, %s AS value
            FROM (VALUES ('first', jan(1), time '00:00'), ('second', jan(3), '00:00'),
                         ('exclusive', jan(3), '00:00'), ('inclusive', jan(2), '23:59:59')) days (name, d, time_of_day))
        INSERT INTO kept
        SELECT id, v, since.value, CASE WHEN until.name IS NULL THEN %L ELSE until.value END
        FROM generate_series(1, %s) id,
             (VALUES ('a', 'first', %L), ('b', 'second', NULL)) versions (v, since_name, until_name)
             JOIN spelled since ON since.name = since_name
             LEFT JOIN spelled until ON until.name = until_name$sql$,
        how.spelling, how.open_end, keys, CASE WHEN inclusive THEN 'inclusive' ELSE 'exclusive' END);
END $$;
\set ECHO all
