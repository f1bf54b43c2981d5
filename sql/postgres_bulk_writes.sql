-- A plain table is written with less of the executor.  Nothing that the table has may be able to tell.
\i test/regress/begin.sql
CREATE FUNCTION by_index(condition text) RETURNS text LANGUAGE sql SET enable_seqscan = off
AS $$ SELECT rows_of('SELECT id, v FROM history WHERE ' || condition) $$;

-- Every kind of index finds a version that was closed, and the primary key still guards it.
CALL new_history();
CREATE INDEX ON history (upper(v));
CREATE INDEX ON history (v) WHERE end_date < '9999-12-31';
CREATE INDEX ON history USING brin (end_date);
SELECT * FROM load(1, '1:a 2:b 3:c');
SELECT * FROM load(2, '1:x 2:b');
SELECT by_index('id = 1'), by_index($$upper(v) = 'A'$$), by_index($$v = 'c' AND end_date < '9999-12-31'$$),
       by_index('end_date = jan(2)');
SELECT refused_code($$INSERT INTO history VALUES (1, 'again', jan(1), jan(2))$$);

-- With no index on the end, a closed version stays on its page and needs no new entry.
CREATE TABLE unindexed (id integer, v text, start_date date, end_date date, PRIMARY KEY (id, start_date));
DROP TABLE history CASCADE;
ALTER TABLE unindexed RENAME TO history;
CREATE INDEX ON history USING brin (end_date);
SELECT * FROM load(1, '1:a 2:b', $$key => 'id'$$);
SELECT * FROM load(2, '1:x 2:b');
SELECT by_index('id = 1'), by_index('end_date = jan(2)');

-- A row keeps a default that was added after it was stored, and a toasted value.
CALL new_history();
ALTER TABLE history ADD gone text DEFAULT 'secret', ADD document text;
ALTER TABLE history ALTER document SET STORAGE EXTERNAL;
SELECT * FROM load(1, '1:a');
UPDATE history SET document = repeat('long', 5000);
ALTER TABLE history DROP gone, ADD remark text NOT NULL DEFAULT 'old';
SELECT * FROM load(2, '1:b');
SELECT v, length(document), remark FROM history ORDER BY start_date;

-- Constraints apply to the closed row: a check, a unique index on the end, and one on an expression.
CALL new_history();
SELECT * FROM load(1, '1:a 2:b');
ALTER TABLE history ADD CONSTRAINT lasts CHECK (end_date - start_date > 1);
SELECT refused_code($$SELECT load(2, '1:x 2:b')$$);
ALTER TABLE history DROP CONSTRAINT lasts;
CREATE UNIQUE INDEX one_a_day ON history (end_date) WHERE end_date < '9999-12-31';
SELECT refused_code($$SELECT load(2, '1:x 2:y')$$);
DROP INDEX one_a_day;
CREATE UNIQUE INDEX one_a_day ON history (nullif(end_date, '9999-12-31'));
SELECT refused_code($$SELECT load(2, '1:x 2:y')$$), chains();

-- New versions wait for the closings where an index could tell, here as two keys swap their values.
CALL new_history();
CREATE UNIQUE INDEX ON history (v, end_date);
INSERT INTO source SELECT n, n FROM generate_series(11, 1010) n;
DELETE FROM source WHERE id < 11;
SELECT * FROM zipper_merge('history', 'source', jan(1));
UPDATE source SET v = 1021 - id;
SELECT * FROM zipper_merge('history', 'source', jan(2));

-- They also wait where a trigger could tell.
CALL new_history();
SELECT * FROM zipper_merge('history', 'source', jan(1));
CREATE TABLE seen (versions bigint);
CREATE FUNCTION count_versions() RETURNS trigger LANGUAGE plpgsql
AS $$ BEGIN INSERT INTO seen SELECT count(*) FROM history; RETURN NULL; END $$;
CREATE TRIGGER count_versions AFTER UPDATE ON history EXECUTE FUNCTION count_versions();
UPDATE source SET v = id;
SELECT * FROM zipper_merge('history', 'source', jan(2));
TABLE seen;

-- A load that is refused at its last key leaves none of the rows that it had written by then.
DROP TRIGGER count_versions ON history;
UPDATE source SET v = -id;
INSERT INTO source VALUES (1010, 'twice');
SELECT refused_code($$SELECT zipper_merge('history', 'source', jan(3))$$);
SELECT count(*), max(start_date) FROM history;

-- A check that reads the table finds the last version closed.
CALL new_history();
CREATE FUNCTION overlaps_none(key integer, since date, until date) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    RETURN NOT EXISTS (SELECT FROM history WHERE id = key AND start_date <> since AND start_date < until AND end_date > since);
END $$;
ALTER TABLE history ADD CHECK (overlaps_none(id, start_date, end_date));
SELECT * FROM load(1, '1:a');
SELECT * FROM load(2, '1:b');

-- A refusal is not hidden by an error in writing the row that it refuses.
CALL new_history();
ALTER TABLE history ALTER v SET NOT NULL;
SELECT refused_code($$SELECT load(1, '1:NULL 1:NULL')$$);  -- 21000

-- The delete guard does not count the load's own keys, even if a domain's check makes them visible.
CREATE FUNCTION is_code(text) RETURNS boolean LANGUAGE plpgsql AS $$ BEGIN PERFORM 1; RETURN true; END $$;
CREATE DOMAIN code AS text CHECK (is_code(VALUE));
CREATE TABLE feed AS SELECT text 'eu' AS region, id, code 'a' AS v, text 'I' AS op FROM generate_series(1, 100) id;
SELECT zipper_create('scoped', 'feed', key => 'region, id', scope_columns => 'region', mode => 'delta',
                     op_column => 'op', max_delete_ratio => 0.5);
SELECT * FROM zipper_merge('scoped', 'feed', jan(1));
UPDATE feed SET op = 'D';
INSERT INTO feed SELECT 'eu', id, 'a', 'I' FROM generate_series(101, 400) id;
SELECT refused($$SELECT zipper_merge('scoped', 'feed', jan(2))$$);

-- A published table without a replica identity refuses the update, as it would any other.
CALL new_history();
SELECT * FROM load(1, '1:a');
ALTER TABLE history REPLICA IDENTITY NOTHING;
SET client_min_messages = error;
CREATE PUBLICATION zipper_bulk_writes FOR TABLE history;
SELECT refused_code($$SELECT load(2, '1:b')$$);
DROP PUBLICATION zipper_bulk_writes;
\i test/regress/end.sql
