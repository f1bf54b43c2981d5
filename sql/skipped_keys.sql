-- What a skipped key, or a rejected event, leaves for later loads.
\i test/regress/begin.sql

DROP TABLE source;
CREATE TABLE source (region text, id integer, v text, at timestamp);
CREATE VIEW snapshot AS SELECT region, id, v FROM source;
CREATE FUNCTION afresh(settings text DEFAULT '') RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    SET LOCAL client_min_messages = warning;
    DROP TABLE IF EXISTS h CASCADE;
    EXECUTE format($f$SELECT zipper_create('h', 'snapshot', key => 'region, id', on_bad_key => 'skip' %s)$f$, settings);
END $$;
-- These load one key with a row for each value, so two values make a bad key.  They return what it then holds.
SET check_function_bodies = off;
CREATE FUNCTION snapshot_at(at time, VARIADIC vs text[]) RETURNS text LANGUAGE sql AS $$
    DELETE FROM source;
    INSERT INTO source SELECT 'eu', 1, unnest(vs);
    SELECT zipper_merge('h', 'snapshot', date '2026-01-01' + $1, mode => 'snapshot', allow_past => true);
    SELECT v FROM h;
$$;
CREATE FUNCTION event_at(at time, v text) RETURNS text LANGUAGE sql AS $$
    DELETE FROM source;
    INSERT INTO source VALUES ('eu', 1, $2, date '2026-01-01' + $1);
    SELECT zipper_apply('h', 'source', 'at');
    SELECT v FROM h;
$$;

-- The snapshot of 12:00 says nothing, so the latest of the others holds: a, b, b, c, c.
SELECT afresh();
SELECT snapshot_at('12:00', 'x', 'y');
SELECT snapshot_at('08:00', 'a'), snapshot_at('08:00', 'b'), snapshot_at('07:00', 'z'), event_at('09:00', 'c'),
       snapshot_at('08:30', 'z');

-- The same if it came after one of them: a, a, a, c, d.
SELECT afresh();
SELECT snapshot_at('08:00', 'a'), snapshot_at('12:00', 'x', 'y'), event_at('07:00', 'z'), event_at('09:00', 'c'),
       snapshot_at('10:00', 'd');

-- A still later snapshot ends that, even if it changes nothing: d, d.
SELECT snapshot_at('13:00', 'd'), event_at('11:00', 'z');

-- A late change would pass the snapshot that skipped its key, and nobody knows what the delta after that said.
SELECT afresh();
SELECT snapshot_at('08:00', 'a');
INSERT INTO source VALUES ('eu', 1, 'x');
SELECT * FROM zipper_merge('h', 'snapshot', '2026-01-03');
UPDATE source SET v = 'a';
SELECT * FROM zipper_merge('h', 'snapshot', '2026-01-04', mode => 'delta');
UPDATE source SET v = 'late';
SELECT refused($$SELECT zipper_merge('h', 'snapshot', '2026-01-02', mode => 'snapshot', allow_past => true)$$);

-- A change that a snapshot ends may still give a tombstone other values, past a plain delta.
SELECT afresh($$, deleted_column => 'gone'$$);
SELECT snapshot_at('08:00', 'a');
UPDATE source SET id = 2;
SELECT FROM zipper_merge('h', 'snapshot', '2026-01-03');
SELECT FROM zipper_merge('h', 'snapshot', '2026-01-04', mode => 'delta');
SELECT snapshot_at('09:00', 'b') IS NOT NULL;
SELECT v, gone, start_date FROM h WHERE id = 1 ORDER BY start_date;

-- Rejected events do not move their scope's latest time, which stays 1 January.
SELECT afresh($$, scope_columns => 'region'$$);
DELETE FROM source;
INSERT INTO source VALUES ('eu', 1, 'a', '2026-01-01'), ('eu', 2, 'x', '2026-01-05'), ('eu', 2, 'y', '2026-01-05');
SELECT * FROM zipper_apply('h', 'source', 'at');
SELECT latest_time FROM zipper_scopes('h');

\i test/regress/end.sql
