-- Where days and hours begin in zones that repeat or skip them, and how columns spell an instant.
\i test/regress/begin.sql

CREATE FUNCTION cut(instant timestamptz, zone text, grain text) RETURNS timestamptz LANGUAGE sql AS $$
    SELECT zipper_internal.cut_time(instant, zone,
        array_position('{day, hour, minute, second, millisecond, microsecond}', grain) - 1)
$$;

-- Each row gives the right start, so none is listed.
SELECT *, cut(instant::timestamptz, zone, grain) FROM (VALUES
    -- Midnight comes twice.
    ('Atlantic/Azores', 'day', '2025-10-25 23:59Z', '2025-10-25 00:00Z'),
    ('Atlantic/Azores', 'day', '2025-10-26 00:30Z', '2025-10-26 00:00Z'),
    ('Atlantic/Azores', 'day', '2025-10-26 01:30Z', '2025-10-26 00:00Z'),
    ('America/Havana', 'day', '2024-11-03 12:00-05', '2024-11-03 00:00-04'),
    -- Midnight never comes, or a day's last hour comes twice.
    ('America/Sao_Paulo', 'day', '2018-11-04 12:00-02', '2018-11-04 01:00-02'),
    ('America/Sao_Paulo', 'day', '2018-02-17 23:30-03', '2018-02-17 00:00-02'),
    -- A minute after midnight the clock went back to 23:01, but the new day had begun.
    ('America/St_Johns', 'day', '2006-10-28 23:30-03:30', '2006-10-29 00:00-02:30'),
    -- There was no 30 December.
    ('Pacific/Apia', 'day', '2011-12-31 00:00+14', '2011-12-31 00:00+14'),
    ('Asia/Kolkata', 'hour', '2024-01-02 10:15+05:30', '2024-01-02 10:00+05:30'),
    ('Asia/Kathmandu', 'hour', '2024-01-02 10:59+05:45', '2024-01-02 10:00+05:45'),
    ('America/New_York', 'hour', '2024-11-03 01:30-04', '2024-11-03 01:00-04'),
    ('America/New_York', 'hour', '2024-11-03 01:30-05', '2024-11-03 01:00-05'),
    -- A shift leaves part of an hour, which joins a neighbour on its own day.
    ('Australia/Lord_Howe', 'hour', '2024-04-07 01:45+10:30', '2024-04-07 01:00+11'),
    ('Australia/Lord_Howe', 'hour', '2024-10-06 02:45+11', '2024-10-06 01:00+10:30'),
    ('Pacific/Chatham', 'hour', '2024-09-29 03:50+13:45', '2024-09-29 02:00+12:45'),
    ('Asia/Kathmandu', 'hour', '1986-01-01 01:50+05:45', '1986-01-01 00:15+05:45'),
    ('Asia/Pyongyang', 'hour', '2018-05-04 23:20+08:30', '2018-05-04 22:00+08:30'),
    ('Asia/Shanghai', 'day', '2500-06-01 07:00+08', '2500-06-01 00:00+08'),
    ('Europe/Paris', 'day', '2500-07-01 07:00+02', '2500-07-01 00:00+02'),
    ('UTC', 'minute', '1969-12-31 23:59:59.5Z', '1969-12-31 23:59Z'),
    ('UTC', 'second', '1999-12-31 23:59:59.999999Z', '1999-12-31 23:59:59Z'),
    ('UTC', 'millisecond', '1999-12-31 23:59:59.999999Z', '1999-12-31 23:59:59.999Z'),
    ('Europe/Paris', 'day', 'infinity', 'infinity'),
    ('Europe/Paris', 'hour', '-infinity', '-infinity')) cases (zone, grain, instant, start)
WHERE cut(instant::timestamptz, zone, grain) IS DISTINCT FROM start::timestamptz;

-- Around the clock for a year: a start is not after its instant, is its own start, and never goes back.
-- Every day and hour is met, and two shifts by half an hour make two long hours of three.
SELECT zone, grain, bool_and(start <= instant AND start >= previous AND cut(start, zone, grain) = start), count(DISTINCT start)
FROM (SELECT *, lag(start) OVER (PARTITION BY zone, grain ORDER BY instant) AS previous
      FROM (SELECT zone, grain, instant, cut(instant, zone, grain) AS start
            FROM unnest('{America/Havana, America/Sao_Paulo, Atlantic/Azores, Australia/Lord_Howe}'::text[]) zone,
                 unnest('{day, hour}'::text[]) grain,
                 generate_series(timestamp '2018-01-01' AT TIME ZONE zone, timestamp '2018-12-31 23:59' AT TIME ZONE zone,
                                 '30 minutes') instant) cuts) pairs
GROUP BY 1, 2 ORDER BY 1, 2;

-- Around odd shifts no hour is short, and each day starts with one.
SELECT zone, min(next - start), max(next - start), bool_and(cut(day, zone, 'hour') = day)
FROM (SELECT *, cut(start, zone, 'day') AS day, lead(start) OVER (PARTITION BY zone ORDER BY start) AS next
      FROM (SELECT DISTINCT zone, cut(day::timestamptz + n * interval '1 minute', zone, 'hour') AS start
            FROM (VALUES ('America/Caracas', '2007-12-09'), ('America/St_Johns', '2006-04-02'),
                         ('Asia/Kathmandu', '1986-01-01'), ('Asia/Pyongyang', '2018-05-05'),
                         ('Pacific/Chatham', '2024-04-07')) shifts (zone, day),
                 generate_series(-1440, 1440) n) starts) hours
GROUP BY 1 ORDER BY 1;

-- What a source may hold as text, read in Shanghai.
SELECT value, zipper_internal.source_time(value, 'Asia/Shanghai'), zipper_internal.has_time_of_day(value, 'UTC')
FROM unnest('{2024-02-29, 20240229, "2024-02-29 00:00", 2024-02-29T10:30:05, 2024-02-29T10:30:05.25Z,
              "2024-02-29 10:30:05+05:30", "2024-02-29 10:30:05 -0800", 20240229T103005z,
              "2024-02-29T10:30:05,5-01", 2024-02-29T23:59:59.999999999Z}'::text[]) value;

-- None of these is read.
SELECT value FROM unnest('{"", 2023-02-29, 0000-01-01, 2024-13-01, 2024-0229, 2024-2-29, " 2024-02-29", "2024-02-29 ",
                           2024/02/29, 02/29/2024, 2024-02-29T, 2024-02-29T10, 2024-02-29T24:00, 2024-02-29T10:60,
                           2024-02-29T10:30:, 2024-02-29T10:30:05., 2024-02-29T10:30+16, 2024-02-29T10:30Zx,
                           "2024-02-29 10:30 PM", "2024-02-29 10:30 CST", 9999-99-99, now, infinity}'::text[]) value
WHERE zipper_internal.source_time(value, 'UTC') IS NOT NULL;
SELECT zipper_internal.source_time(value, 'UTC') FROM unnest('{20240229.00, 20240229.5, 240229, -20240229, NaN}'::numeric[]) value;

-- Without a zone, a repeated time is its first pass, and a skipped one is the end of the gap.
SELECT zipper_internal.source_time(timestamp '2024-11-03 01:30', 'America/New_York'),
       zipper_internal.source_time(timestamp '2024-03-10 02:30', 'America/New_York');

-- Spelling, and reading back.  The step is that of an inclusive end.
CREATE FUNCTION spelled(instant timestamptz, zone text, pattern text, step bigint, target anyelement) RETURNS text
LANGUAGE plpgsql AS $$
BEGIN
    target := zipper_internal.spell_time(instant, zone, pattern, step, target);
    RETURN format('%s %s', target, zipper_internal.read_time(target, zone, pattern, step) = instant);
END $$;
SELECT spelled('2024-03-01 00:00+08', 'Asia/Shanghai', pattern, 86400000000, text '')
FROM unnest('{YYYY-MM-DD, YYYYMMDD}'::text[]) pattern;
SELECT spelled('2024-03-01 10:30:05.25+08', 'Asia/Shanghai', pattern, 0, text '')
FROM unnest('{YYYY-MM-DD HH:MI:SS, YYYY-MM-DDTHH:MI:SS.FFF}'::text[]) pattern;
SELECT spelled('2024-03-01Z', 'UTC', '', 0, 0), spelled('2024-03-01Z', 'UTC', '', 0, 0.0), spelled('infinity', 'UTC', '', 0, jan(1));
-- The second before this day is in a repeated hour, and the next day has no midnight.
SELECT spelled('2018-02-18 00:00-03', 'America/Sao_Paulo', '', 1000000, localtimestamp),
       spelled('2018-11-04 01:00-02', 'America/Sao_Paulo', '', 0, localtimestamp);
SELECT spelled('2024-11-03 01:30-04', 'America/New_York', '', 0, localtimestamp);
SELECT refused($$SELECT spelled('2024-11-03 01:30-05', 'America/New_York', '', 0, localtimestamp)$$);
SELECT refused($$SELECT spelled('10000-01-01Z', 'UTC', 'YYYYMMDD', 0, text '')$$);

-- A stored value in another pattern would not sort with the rest.
SELECT count(zipper_internal.read_time(value, 'UTC', 'YYYY-MM-DD HH:MI:SS', 0))
FROM unnest('{2024-03-01, 2024-03-01T10:30:05, "2024-03-01 10:30", "2024-03-01 10:30:05Z"}'::text[]) value;

-- Anyone may call these functions.
CREATE DOMAIN early AS integer CHECK (VALUE < 20000000);
SELECT refused('SELECT zipper_internal.' || call) FROM unnest(ARRAY[
    $$cut_time(now(), 'UTC', 6)$$, $$cut_time(now(), 'Mars', 0)$$, $$source_time(point(1, 2), 'UTC')$$,
    $$read_time(text '20240301', 'UTC', 'Y', 0)$$, $$read_time(20240301, 'UTC', '', -1)$$,
    $$spell_time(now(), 'UTC', '', 0, NULL::early)$$]) call;

\i test/regress/end.sql
