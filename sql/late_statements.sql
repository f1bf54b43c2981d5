-- Late and repeated statements that meet what earlier calls left at their time.
\i test/regress/begin.sql

CREATE TABLE feed (id integer, v text, w text, at timestamp, op text, seq integer);
CREATE VIEW unordered AS SELECT id, v, w, at, op FROM feed;
CREATE VIEW snapshot AS SELECT id, v, w FROM feed;
CREATE FUNCTION afresh(settings text DEFAULT '') RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    SET LOCAL client_min_messages = warning;
    DROP TABLE IF EXISTS h CASCADE;
    EXECUTE format('SELECT zipper_create(''h'', ''snapshot'', key => ''id'' %s)', settings);
END $$;
CREATE FUNCTION send(new_rows text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM feed;
    EXECUTE 'INSERT INTO feed VALUES ' || new_rows;
END $$;
\set ordered 'SELECT FROM zipper_apply(''h'', ''feed'', ''at'', op_column => ''op'', order_by => ''seq'', keep_if_null => ''w'')'
\set unordered 'SELECT FROM zipper_apply(''h'', ''unordered'', ''at'', op_column => ''op'')'
\set versions 'SELECT id, v, w, start_date, end_date FROM h ORDER BY id, start_date'

-- A version that ends before the key's first one starts is number 1.
SELECT afresh(', version_column => ''n''');
SELECT send($$(1, 'b', NULL, '2026-01-05', 'I', NULL)$$);
:unordered;
SELECT send($$(1, 'a', NULL, '2026-01-01', 'I', NULL), (1, NULL, NULL, '2026-01-02', 'D', NULL)$$);
:unordered;
SELECT v, n FROM h ORDER BY start_date;

-- An order outdoes none, also in a call without order_by: a stays.
SELECT afresh();
SELECT send($$(1, 'a', NULL, '2026-01-01 09:00', 'I', 2), (1, NULL, NULL, '2026-01-01 10:00', 'D', 1)$$);
:ordered;
SELECT send($$(1, 'b', NULL, '2026-01-01 17:00', 'U', NULL)$$);
:unordered;
:versions;

-- After a remembered delete nothing is unknown, so a partial update can be corrected: (b, NULL).
SELECT afresh();
SELECT send($$(1, NULL, NULL, '2026-01-01', 'D', 1), (1, 'a', 'x', '2026-01-01', 'I', 2)$$);
:ordered;
SELECT send($$(1, 'b', NULL, '2026-01-01', 'I', 2)$$);
:ordered;
:versions;

-- A delete that was corrected stays so when a late event comes before it: a, b, a.
SELECT afresh();
SELECT send($$(1, 'a', NULL, '2026-01-01', 'I', NULL), (1, NULL, NULL, '2026-01-05', 'D', NULL)$$);
:unordered;
SELECT send($$(1, 'a', NULL, '2026-01-03', 'I', NULL)$$);
SELECT FROM zipper_correct('h', 'snapshot', '2026-01-02');
SELECT send($$(1, 'b', NULL, '2026-01-03', 'U', NULL)$$);
:unordered;
:versions;

-- Where deletes purge, a snapshot can still replace one.
SELECT afresh(', on_delete => ''purge''');
SELECT send($$(1, NULL, NULL, '2026-01-01', 'D', NULL)$$);
:unordered;
SELECT send($$(1, 'a', NULL, NULL, NULL, NULL)$$);
SELECT FROM zipper_merge('h', 'snapshot', '2026-01-01', mode => 'snapshot');
:versions;

-- There, a key that was absent for a while comes back afterwards: a from the 5th.
SELECT FROM zipper_merge('h', 'snapshot', '2026-01-02');
SELECT send($$(1, NULL, NULL, NULL, 'D', NULL)$$);
CREATE VIEW deletes AS SELECT id, v, w, op FROM feed;
SELECT FROM zipper_correct('h', 'deletes', '2026-01-01', '2026-01-04', op_column => 'op');
:versions;

-- A key that a snapshot skips keeps what a plain delta of that day said: a, then b from the 5th.
SELECT afresh();
SELECT send($$(1, 'b', NULL, NULL, NULL, NULL)$$);
SELECT FROM zipper_merge('h', 'snapshot', '2026-01-05', mode => 'delta');
SELECT send($$(1, 'x', NULL, NULL, NULL, NULL), (1, 'y', NULL, NULL, NULL, NULL)$$);
SELECT FROM zipper_merge('h', 'snapshot', '2026-01-05', mode => 'snapshot', on_bad_key => 'skip');
SELECT send($$(1, 'a', NULL, '2026-01-02', 'I', NULL)$$);
:unordered;
:versions;

-- An outdone snapshot needs allow_past, though the last load had no time of day.
SELECT afresh();
SELECT FROM zipper_merge('h', 'snapshot', '2026-01-05 17:00');
SELECT FROM zipper_merge('h', 'snapshot', '2026-01-05', mode => 'delta', order_by => 'v');
\set VERBOSITY sqlstate
SELECT FROM zipper_merge('h', 'snapshot', '2026-01-05 09:00', mode => 'snapshot');

-- A partial update counts again after a short correction, though a longer one began before it: (new, long).
-- The same call's event of the 1st stays hidden by that one.
SELECT afresh();
SELECT send($$(1, 'long', 'long', NULL, NULL, NULL)$$);
SELECT FROM zipper_correct('h', 'snapshot', '2026-01-02');
SELECT send($$(1, 'short', 'short', NULL, NULL, NULL)$$);
SELECT FROM zipper_correct('h', 'snapshot', '2026-01-04', '2026-01-04');
SELECT send($$(1, 'first', 'first', '2026-01-01', 'I', 1), (1, 'new', NULL, '2026-01-03', 'U', 2)$$);
:ordered;
:versions;

-- Corrected events are known again when they come with an order, as long as they fit in memory.
SELECT afresh();
DELETE FROM feed;
INSERT INTO feed SELECT 1, n, NULL, timestamp '2026-01-01' + n * interval '1s', 'U', n FROM generate_series(1, 30000) n;
:unordered;
CREATE VIEW fix AS SELECT 1 AS id, text 'fixed' AS v, NULL::text AS w;
SELECT FROM zipper_correct('h', 'fix', '2026-01-01');
SET maintenance_work_mem = '1MB';
SELECT refused($$SELECT zipper_apply('h', 'feed', 'at', op_column => 'op', order_by => 'seq')$$);
RESET maintenance_work_mem;
SELECT * FROM zipper_apply('h', 'feed', 'at', op_column => 'op', order_by => 'seq');
:versions;

-- A snapshot replaces a plain delta, but not a later event that the delta had hidden.
CREATE TABLE timed (id integer, v text, at timestamp, op text);
CREATE TABLE whole AS SELECT 1 AS id, text 'd' AS v;
SELECT FROM zipper_create('hidden', 'whole', key => 'id');
INSERT INTO timed VALUES (1, NULL, '2026-01-01 12:00', 'D');
SELECT FROM zipper_apply('hidden', 'timed', 'at', op_column => 'op');
SELECT FROM zipper_merge('hidden', 'whole', '2026-01-01', mode => 'delta');
SELECT * FROM zipper_merge('hidden', 'whole', '2026-01-01 06:00', mode => 'snapshot', allow_past => true,
                           max_delete_ratio => 1);  -- its row changes nothing, and the key goes
SELECT count(*) FROM hidden;  -- 0

-- The values of such an event are gone.
INSERT INTO timed VALUES (1, 'e', '2026-01-02 12:00', 'I');
SELECT FROM zipper_apply('hidden', 'timed', 'at', op_column => 'op');
SELECT FROM zipper_merge('hidden', 'whole', '2026-01-02', mode => 'delta');
SELECT refused($$SELECT zipper_merge('hidden', 'whole', '2026-01-02 06:00', mode => 'snapshot', allow_past => true)$$);

\i test/regress/end.sql
