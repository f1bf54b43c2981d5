-- Any distribution of the source and the history gives the same result.
\i test/regress/begin.sql

\i test/regress/layouts.sql

-- Every line ends (180,0,0,0)(20,40,20,120)(20,40,20,120)(20,40,0,120)(60,40) versions 300, wrong 0, faults 0.
CREATE VIEW policies (policy) AS VALUES ('BY (id)'), ('BY (v)'), ('BY (id, v)'), ('RANDOMLY'), ('REPLICATED');
SELECT policy, play_layout('DISTRIBUTED BY (id)', 'DISTRIBUTED ' || policy) FROM policies ORDER BY 1;
SELECT policy, play_layout('DISTRIBUTED ' || policy, 'DISTRIBUTED BY (id)') FROM policies WHERE policy <> 'BY (id)' ORDER BY 1;
SELECT policy, play_layout('DISTRIBUTED ' || policy, 'DISTRIBUTED ' || policy) FROM policies WHERE policy <> 'BY (id)' ORDER BY 1;
SELECT play_layout('DISTRIBUTED BY (end_date)', 'DISTRIBUTED BY (id)');

-- Both are distributed by the key, but hash it differently.
SELECT play_layout('DISTRIBUTED BY (id)', 'DISTRIBUTED BY (id)', 'id numeric, v text');
SELECT play_layout('DISTRIBUTED BY (id)', 'DISTRIBUTED BY (id cdbhash_int4_ops)');

-- zipper_create distributes by the key, in the order that the source has it.
CREATE TABLE stock (v text, shop integer, item integer) DISTRIBUTED BY (item, shop);
SELECT pg_get_table_distributedby(zipper_create('stock_history', 'stock', key => 'shop, item'));
INSERT INTO stock SELECT 'a', shop, item FROM generate_series(1, 9) shop, generate_series(1, 9) item;
SELECT * FROM zipper_merge('stock_history', 'stock', jan(1));
UPDATE stock SET v = 'b' WHERE shop = 1;
SELECT * FROM zipper_merge('stock_history', 'stock', jan(2));  -- 0 9 0 72

ALTER TABLE stock SET DISTRIBUTED RANDOMLY;
SELECT pg_get_table_distributedby(zipper_create('other_history', 'stock', key => 'shop, item'));

-- A child is distributed unlike its parent.
CREATE TABLE goods (id integer, v text) DISTRIBUTED BY (id);
CREATE TABLE more_goods () INHERITS (goods) DISTRIBUTED BY (v);
INSERT INTO more_goods SELECT id, id::text FROM generate_series(1, 40) id;
SELECT zipper_create('goods_history', 'goods', key => 'id');
SELECT zipper_merge('goods_history', 'goods', jan(1)), zipper_merge('goods_history', 'goods', jan(2));  -- 40 unchanged
SELECT refused_code($$INSERT INTO goods VALUES (1, 'a'), (2, 'a'); SELECT zipper_merge('goods_history', 'goods', jan(3))$$);

-- A key that Greenplum cannot hash.
CREATE TABLE searches (id tsvector, v text) DISTRIBUTED RANDOMLY;
INSERT INTO searches VALUES ('a', 'x'), ('b', 'y');
SELECT zipper_create('search_history', 'searches', key => 'id');
SELECT zipper_merge('search_history', 'searches', jan(1)), zipper_merge('search_history', 'searches', jan(2));

-- A duplicate is found when its rows lie on different segments, and one of them equals the stored row.
CALL new_history();
SELECT counts FROM load(1, '1:a');
ALTER TABLE source SET DISTRIBUTED BY (v);
INSERT INTO source SELECT 1, n::text FROM generate_series(1, 20) n;
DELETE FROM source WHERE v <> 'a' AND gp_segment_id = (SELECT gp_segment_id FROM source WHERE v = 'a');
SELECT refused_code($$SELECT zipper_merge('history', 'source', jan(2))$$);

-- Redistributing a history is no truncation.
ALTER TABLE history SET DISTRIBUTED BY (id, start_date);
SELECT *, loaded_days() FROM load(2, '1:b');

\i test/regress/end.sql
