-- The Greenplum recipe on its own tables: a full source each day, no declared key, exclusive ends.
\i test/regress/begin.sql

CREATE TABLE data_source (id varchar(6), name varchar(10), address varchar(11), start_date date);
CREATE TABLE data_lalian (id varchar(6), name varchar(10), address varchar(11), start_date date, end_date date);
INSERT INTO data_source VALUES
    ('1', 'Ann', 'Beijing', '2020-03-28'), ('2', 'Bo', 'Shanghai', '2020-03-28'),
    ('3', 'Cy', NULL, '2020-03-28'), ('4', 'Di', 'Xian', '2020-03-28'),
    ('5', 'Ed', 'Wuhan', '2020-03-30');

-- Neither table declares a key, so the hint spells out the call.
SELECT refused($$SELECT zipper_merge('data_lalian', 'data_source', '2020-03-29')$$);

-- Key 5 does not count before its own start_date.
SELECT * FROM zipper_merge('data_lalian', 'data_source', '2020-03-29', key => 'id');  -- 4 0 0 0

-- tmp1 is key 5, tmp2 is keys 2 and 3 (the recipe misses a change from NULL), and key 4 is deleted.
UPDATE data_source SET address = 'Shenzhen' WHERE id IN ('2', '3');
DELETE FROM data_source WHERE id = '4';
SELECT * FROM zipper_diff('data_lalian', 'data_source', '2020-03-30') ORDER BY key;
SELECT * FROM zipper_merge('data_lalian', 'data_source', '2020-03-30');  -- 1 2 1 1
SELECT * FROM zipper_merge('data_lalian', 'data_source', '2020-03-30');  -- 0 0 0 4

-- Key 4 returns, and key 2 moves back to an address that one of its closed rows has.
INSERT INTO data_source VALUES ('4', 'Di', 'Xian', '2020-03-28');
UPDATE data_source SET address = 'Shanghai' WHERE id = '2';
SELECT * FROM zipper_merge('data_lalian', 'data_source', '2020-03-31');  -- 1 1 0 3
SELECT * FROM data_lalian ORDER BY id, start_date;

-- The recipe's own predicate and the as-of function agree.
SELECT zipper_create_views('data_lalian');
SELECT id, address FROM data_lalian WHERE start_date <= '2020-03-30' AND end_date > '2020-03-30' ORDER BY id;
SELECT id, address FROM data_lalian_as_of('2020-03-30') ORDER BY id;

-- The recipe's delete step erases a key's whole past.
SELECT zipper_register('data_lalian', on_delete => 'purge');
DELETE FROM data_source WHERE id = '2';
SELECT * FROM zipper_merge('data_lalian', 'data_source', '2020-04-01');  -- 0 0 1 4
SELECT id, count(*) FROM data_lalian GROUP BY id ORDER BY id;
SELECT count(*) FROM zipper_check('data_lalian');

\i test/regress/end.sql
