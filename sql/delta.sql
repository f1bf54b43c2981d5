-- Deltas, which leave absent keys alone.
\i test/regress/begin.sql

CALL new_history();
SELECT * FROM load(1, '1:a 2:x 3:y');
SELECT * FROM load(2, '1:b 2:x 4:z', $$mode => 'delta'$$);  -- 1 1 0 1, and key 3 stays open

-- A second delta adds to the day, and may correct or take back the first.
SELECT * FROM load(2, '3:w 4:q', $$mode => 'delta'$$);  -- 1:b stays; 4:q[2,∞)
SELECT * FROM load(2, '1:a', $$mode => 'delta'$$);  -- 1:a[1,∞)
SELECT * FROM load(3, '', $$mode => 'delta'$$);  -- 0 0 0 0

-- After a delta the mode has no default, for a new day as for a rerun.
SELECT refused_load(4, '1:a 2:x 3:w');
SELECT refused_load(3, '1:a 2:x 3:w');
SELECT * FROM load(3, '1:a 2:x 3:w', $$mode => 'snapshot'$$);  -- closes key 4
SELECT * FROM load(4, '1:a 2:x');  -- the default is back
SELECT loaded_days();

-- A delta reopens a deleted key.
SELECT * FROM load(5, '4:q', $$mode => 'delta'$$);  -- 4:q[2,3) 4:q[5,∞)

-- A stored mode stands in for the argument, and the argument overrules it.
CALL new_history($$mode => 'delta'$$);
SELECT * FROM load(1, '1:a 2:x');
SELECT * FROM load(2, '1:b');  -- key 2 stays
SELECT * FROM load(3, '1:b', $$mode => 'snapshot'$$);  -- key 2 closes
SELECT * FROM load(4, '3:y');
SELECT zipper_register('history', mode => 'snapshot');
SELECT * FROM load(5, '3:y');  -- key 1 closes
SELECT loaded_days();

-- Composite keys that would concatenate alike are different keys.
CREATE TABLE stock (shop integer, item integer, v text);
SELECT zipper_create('stock_history', 'stock', key => 'shop, item');
INSERT INTO stock VALUES (1, 23, 'a');
SELECT * FROM zipper_merge('stock_history', 'stock', jan(1));
TRUNCATE stock;
INSERT INTO stock VALUES (12, 3, 'b'), (23, 1, 'c');
SELECT * FROM zipper_merge('stock_history', 'stock', jan(2), mode => 'delta');  -- 2 0 0 0
SELECT * FROM stock_history ORDER BY shop;  -- all open

\i test/regress/end.sql
