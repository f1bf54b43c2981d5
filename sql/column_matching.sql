-- How source columns find the history's, and what fills the others.
\i test/regress/begin.sql

-- By name, whatever the order, and past dropped columns on both sides.
CREATE TABLE shuffled (gone integer, b text, id integer, a text);
CREATE TABLE history (end_date date, a text, gone text, start_date date, id integer, b text);
INSERT INTO shuffled VALUES (0, 'b1', 1, 'a1'), (0, 'b2', 2, 'a2');
ALTER TABLE shuffled DROP COLUMN gone;
ALTER TABLE history DROP COLUMN gone;
SELECT * FROM zipper_merge('history', 'shuffled', jan(1), key => 'id');
UPDATE shuffled SET a = b, b = a WHERE id = 2;
SELECT * FROM zipper_merge('history', 'shuffled', jan(2));  -- 0 1 0 1
SELECT * FROM history ORDER BY id, start_date;

-- Else by a unique match in another letter case.
CREATE VIEW shouted AS SELECT id AS "ID", a AS "A", b AS "B" FROM shuffled;
SELECT * FROM zipper_merge('history', 'shouted', jan(3));  -- 0 0 0 2
CREATE TABLE cased (id integer, ab text, "AB" text, start_date date, end_date date);
CREATE VIEW exact AS SELECT 1 AS id, 'upper'::text AS "AB", 'lower'::text AS ab;
CREATE VIEW doubtful AS SELECT 1 AS id, 'mixed'::text AS "Ab";
SELECT refused($$SELECT zipper_merge('cased', 'doubtful', jan(1), key => 'id')$$);
SELECT * FROM zipper_merge('cased', 'exact', jan(1), key => 'id');
SELECT ab, "AB" FROM cased;
CREATE VIEW twice AS SELECT 1 AS id, 'x'::text AS "Ab", 'y'::text AS "aB";
CREATE TABLE single (id integer, ab text, start_date date, end_date date);
SELECT refused($$SELECT zipper_merge('single', 'twice', jan(1), key => 'id')$$);

-- The source must have the key.
CREATE VIEW keyless AS SELECT a, b FROM shuffled;
SELECT refused($$SELECT zipper_merge('history', 'keyless', jan(4))$$);

-- A column that no source had takes its default, and is not tracked.
DROP TABLE history;
CREATE TABLE history (id integer, v text, start_date date, end_date date,
                      row_id bigint GENERATED ALWAYS AS IDENTITY, serial_id serial,
                      loaded_at timestamptz NOT NULL DEFAULT clock_timestamp(), origin text DEFAULT 'crm', spare text,
                      shouted text GENERATED ALWAYS AS (upper(v)) STORED);
SELECT * FROM load(1, '1:a', $$key => 'id'$$);
SELECT * FROM load(3, '1:a');
SELECT * FROM load(2, '1:b', 'allow_past => true');
SELECT * FROM load(2, '1:c', 'allow_past => true');
SELECT v, origin, spare, shouted FROM history ORDER BY start_date;
SELECT count(DISTINCT row_id), count(DISTINCT serial_id), count(loaded_at) FROM history;  -- 3 each
SELECT tracked_columns FROM zipper_tables WHERE history = 'history'::regclass;

-- Once a source has it, it is tracked.
CREATE VIEW with_spare AS SELECT 1 AS id, 'a'::text AS v, 's'::text AS spare;
SELECT * FROM zipper_merge('history', 'with_spare', jan(4));  -- 0 1 0 0
SELECT tracked_columns FROM zipper_tables WHERE history = 'history'::regclass;

-- A source's identity and generated columns are plain values to its history.
CREATE TABLE orders (id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY, net integer, gross integer GENERATED ALWAYS AS (net * 2) STORED);
INSERT INTO orders OVERRIDING SYSTEM VALUE VALUES (70, 5);
SELECT zipper_create('order_history', 'orders');
SELECT * FROM zipper_merge('order_history', 'orders', jan(1));
SELECT * FROM order_history;

-- A history made with LIKE has them as they are: the key keeps the source's value, and the rest is computed.
CREATE TABLE order_copy (LIKE orders INCLUDING IDENTITY INCLUDING GENERATED, start_date date, end_date date);
SELECT * FROM zipper_merge('order_copy', 'orders', jan(1));
UPDATE orders SET net = 6;
SELECT * FROM zipper_merge('order_copy', 'orders', jan(2));
SELECT * FROM order_copy ORDER BY start_date;

-- A constraint that fails half way undoes the whole day.
DROP TABLE history;
CREATE TABLE history (id integer, v text NOT NULL CHECK (v <> 'bad'), start_date date, end_date date);
SELECT * FROM load(1, '1:a 2:x', $$key => 'id'$$);
SELECT refused_code($$SELECT load(2, '1:b 2:bad')$$), refused_code($$SELECT load(2, '1:b 2:NULL')$$);
SELECT chains(), loaded_days();

\i test/regress/end.sql
