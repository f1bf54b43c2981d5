\set ECHO none
-- For Greenplum: one sequence of loads, to be played on tables of any storage and distribution.

-- 200 keys lie on every segment, at addresses that repeat from one segment to the next.
-- A tenth of them changes each day, and another tenth is absent.
CREATE VIEW helper.truth AS
SELECT id, CASE WHEN id % 10 = day THEN 'day ' || day ELSE 'usual' END AS v, day
FROM generate_series(1, 200) id, generate_series(1, 4) day WHERE id % 10 <> day + 5;

-- Loads days 1, 3, a late 2 and a delta 4 from feed into history, and rolls day 4 back.  Returns the counts,
-- the number of versions, the rows that do not read back as loaded, and the faults that the check finds.
CREATE FUNCTION helper.play_days() RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    today integer;
    counts text := '';
    wrong bigint;
    faults bigint;
BEGIN
    FOREACH today IN ARRAY '{1,3,2,4}'::integer[] LOOP
        DELETE FROM feed;
        INSERT INTO feed (id, v) SELECT id, v FROM truth WHERE day = today;
        counts := counts || zipper_merge('history', 'feed', jan(today), key => 'id', allow_past => true,
                                         mode => CASE today WHEN 4 THEN 'delta' ELSE 'snapshot' END);
    END LOOP;
    counts := counts || zipper_rollback('history', jan(3));
    SELECT count(*) INTO wrong
    FROM (SELECT id, v, day FROM history JOIN generate_series(1, 3) day ON start_date <= jan(day) AND end_date > jan(day)) read_back
         FULL JOIN (SELECT * FROM truth WHERE day <= 3) loaded USING (id, v, day)
    WHERE read_back.id IS NULL OR loaded.id IS NULL;
    SELECT count(*) INTO faults FROM zipper_check('history');
    RETURN format('%s versions %s, wrong %s, faults %s', counts, (SELECT count(*) FROM history), wrong, faults);
END $$;

CREATE PROCEDURE helper.lay_out(name text, columns text, clauses text) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('DROP TABLE IF EXISTS %I CASCADE', name);
    EXECUTE format('CREATE TABLE %I (%s) %s', name, columns, clauses);
END $$;

CREATE FUNCTION helper.play_layout(history_clauses text, feed_clauses text, feed_columns text DEFAULT 'id integer, v text')
RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    CALL lay_out('history', 'id integer, v text, start_date date, end_date date', history_clauses);
    CALL lay_out('feed', feed_columns, feed_clauses);
    RETURN play_days();
END $$;
\set ECHO all
