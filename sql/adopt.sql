-- Adopting a table that has rows: what is read from them, and what is refused as doubtful.
\i test/regress/begin.sql

CREATE PROCEDURE keep(period_type text, versions text) LANGUAGE plpgsql AS $$
BEGIN
    DROP TABLE IF EXISTS history CASCADE;
    EXECUTE format('CREATE TABLE history (id integer, v text, start_date %s, end_date %1$s)', period_type);
    EXECUTE 'INSERT INTO history VALUES ' || versions;
END $$;
CREATE VIEW found AS SELECT open_end, end_inclusive, adopted_through FROM zipper_tables;
\set adopt 'SELECT refused($$SELECT zipper_register(''history'', key => ''id'')$$);'

-- Open rows that end on 2199-12-31 are open: the first merge makes no second open row.
CALL keep('date', $$(1, 'a', jan(1), jan(3)), (1, 'b', jan(3), '2199-12-31'), (2, 'x', jan(1), '2199-12-31')$$);
SELECT counts FROM load(5, '1:c 2:x', $$key => 'id'$$);  -- 0 1 0 1
SELECT * FROM history ORDER BY id, start_date;
SELECT loaded_days();
SELECT * FROM found;

-- The adopted past is closed, but the days after it are not.
SELECT refused_load(2, '1:z 2:x', 'allow_past => true');
SELECT counts FROM load(4, '1:z 2:x', 'allow_past => true');

-- A diff may look into it.
SELECT action, key, old_row FROM zipper_diff('history', 'source', jan(2));  -- key 1 was a

-- It stays closed when a merge removes every adopted row.
CALL keep('date', $$(1, 'a', jan(5), '9999-12-31')$$);
SELECT * FROM load(5, '', $$key => 'id', max_delete_ratio => 1$$);
SELECT refused_code($$SELECT load(3, '1:a', 'allow_past => true')$$);

-- adopted_through is the latest start or closing.  It counts as loaded, and may be merged again.
CALL keep('date', $$(1, 'a', jan(1), jan(2)), (1, 'b', jan(3), '9999-12-31'), (2, 'x', jan(1), jan(6))$$);
SELECT zipper_register('history', key => 'id');
SELECT * FROM found;  -- inclusive; key 2 was closed on the 7th
SELECT refused_code($$SELECT load(6, '1:b')$$);
SELECT * FROM load(7, '1:b 2:x');  -- 2:x[1,∞]

-- The mass-delete guard knows the adopted keys.
CALL keep('date', $$(1, 'a', jan(1), jan(2)), (1, 'b', jan(2), '9999-12-31')$$);
SELECT refused_load(5, '', $$key => 'id'$$);

-- A version of one day shows that ends are inclusive.
CALL keep('date', $$(1, 'a', jan(1), jan(1)), (2, 'x', jan(1), '9999-12-31')$$);
SELECT zipper_register('history', key => 'id');
SELECT * FROM found;

-- Closed rows that touch nothing show neither bound.
CALL keep('date', $$(1, 'a', jan(1), jan(3)), (2, 'x', jan(1), '9999-12-31')$$);
:adopt
SELECT zipper_register('history', key => 'id', end_inclusive => true);
SELECT * FROM found;

-- Nor do open rows alone, and with text dates there is no default.
CALL keep('text', $$(1, 'a', '2024-01-01', '9999-99-99')$$);
:adopt

-- Rows that show both bounds: an inclusive table with one overlap, or an exclusive one with gaps.
CALL keep('date', $$(1, 'a', jan(1), jan(2)), (1, 'b', jan(3), jan(4)), (1, 'c', jan(5), '9999-12-31'),
                    (2, 'x', jan(1), jan(3)), (2, 'y', jan(3), '9999-12-31')$$);
:adopt
SELECT zipper_register('history', key => 'id', end_inclusive => false);
SELECT * FROM found;

-- Rows that contradict a setting.
CALL keep('date', $$(1, 'a', jan(1), jan(2)), (1, 'b', jan(3), '2999-12-31')$$);
SELECT refused($$SELECT zipper_register('history', key => 'id', end_inclusive => false)$$);
SELECT refused($$SELECT zipper_register('history', key => 'id', open_end => '9999-12-31')$$);
SELECT refused($$SELECT zipper_register('history', key => 'id', open_end => 'null')$$);
CALL keep('text', $$(1, 'a', '20240101', '20240103'), (1, 'b', '20240103', '99991231')$$);
SELECT refused($$SELECT zipper_register('history', key => 'id', open_end => '9999-12-31')$$);
SELECT refused($$SELECT zipper_register('history', key => 'id', end_inclusive => true)$$);

-- force trusts the setting: every key of this table was deleted for a day.
CALL keep('date', $$(1, 'a', jan(1), jan(2)), (1, 'b', jan(3), '9999-12-31')$$);
SELECT zipper_register('history', key => 'id', end_inclusive => false, force => true);
SELECT * FROM load(5, '1:c');  -- a[1,2) b[3,5) c[5,∞)

-- Open ends that sort before every date: the empty text, and a date long ago, which must be named.
CALL keep('text', $$(1, 'a', '2024-01-01', '2024-01-03'), (1, 'b', '2024-01-03', '')$$);
SELECT zipper_merge('history', 'source', jan(5), key => 'id'), rows_of('TABLE history');
CALL keep('date', $$(1, 'a', jan(1), jan(3)), (1, 'b', jan(3), '1900-01-01')$$);
:adopt
SELECT zipper_register('history', key => 'id', open_end => '1900-01-01');
SELECT zipper_merge('history', 'source', jan(5)), rows_of('TABLE history');

-- Inclusive timestamps that end at midnight take in that whole day.
CALL keep('timestamp', $$(1, 'a', jan(1), jan(2)), (1, 'b', jan(3), '9999-12-31')$$);
SELECT zipper_register('history', key => 'id'), zipper_create_views('history');
SELECT * FROM found;
SELECT v FROM history_as_of(jan(2));

-- Two open ends.
CALL keep('date', $$(1, 'a', jan(1), jan(3)), (1, 'b', jan(3), '9999-12-31'), (2, 'x', jan(1), '2999-12-31')$$);
:adopt
UPDATE history SET end_date = NULL WHERE id = 2;
:adopt

-- No open row: the latest end is not taken for the open end.
CALL keep('date', $$(1, 'a', jan(1), jan(3)), (1, 'b', jan(3), jan(5))$$);
:adopt
SELECT zipper_register('history', key => 'id', open_end => '9999-12-31');
SELECT * FROM found;

-- Two spellings, and one that zipper does not read.
CALL keep('text', $$(1, 'a', '20240101', '2024-01-03'), (1, 'b', '2024-01-03', '9999-12-31')$$);
:adopt
CALL keep('text', $$(1, 'a', '2024/01/01', '2024/01/03'), (1, 'b', '2024/01/03', '9999/12/31')$$);
:adopt

-- A faulty table is refused by its first merge too, and stays unregistered.
CALL keep('date', $$(1, 'a', jan(1), jan(2)), (1, 'b', jan(2), '9999-12-31'), (1, 'c', jan(4), '9999-12-31')$$);
SELECT refused_load(5, '1:c', $$key => 'id'$$);
SELECT count(*) FROM zipper_tables;

-- Identical neighbours are kept.
CALL keep('date', $$(1, 'a', jan(1), jan(2)), (1, 'a', jan(2), '9999-12-31')$$);
SELECT * FROM load(2, '1:a', $$key => 'id'$$);
SELECT * FROM load(3, '1:b');
SELECT * FROM load(3, '1:a');  -- a[1,2) a[2,∞)

-- A column without a default that holds adopted values is tracked, so a source must have it, unless it is ignored.
CALL keep('date', $$(1, 'a', jan(1), jan(2)), (1, 'b', jan(2), '9999-12-31')$$);
ALTER TABLE history ADD COLUMN remark text, ADD COLUMN unused text;
UPDATE history SET remark = 'by hand';
SELECT refused_load(3, '1:b', $$key => 'id'$$);
SELECT zipper_register('history', key => 'id', ignore_columns => 'remark');
SELECT counts FROM load(3, '1:b');  -- 0 0 0 1
SELECT counts FROM load(4, '1:c');
SELECT * FROM history ORDER BY start_date;

-- A flag with a default would be left saying that closed versions are current, so it must be named.
CALL keep('date', $$(1, 'a', jan(1), jan(2)), (1, 'b', jan(2), '9999-12-31')$$);
ALTER TABLE history ADD COLUMN checked boolean DEFAULT true, ADD COLUMN latest char(1) DEFAULT 'Y';
UPDATE history SET latest = 'N' WHERE v = 'a';
SELECT refused_load(3, '1:c', $$key => 'id'$$);
SELECT zipper_register('history', key => 'id', current_column => 'latest');
SELECT counts FROM load(3, '1:c');
SELECT v, checked, latest FROM history ORDER BY start_date;  -- N N Y

-- The sums that an adoption logs are those of the rows, so a rewrite of the table forgets nothing.
CREATE TABLE rewritten (id integer, v text, start_date date, end_date date);
INSERT INTO rewritten VALUES (1, 'a', jan(1), jan(2)), (1, 'b', jan(3), NULL), (2, 'x', jan(2), NULL);
SELECT zipper_register('rewritten', key => 'id');
VACUUM FULL rewritten;
SELECT zipper_register('rewritten');
SELECT count(DISTINCT digest), count(*) FROM zipper_internal.log WHERE history = 'rewritten'::regclass AND event = 'baseline';

\i test/regress/end.sql
