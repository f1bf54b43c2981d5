-- Names that need quotes, Chinese names, and names at the length limit.
\i test/regress/begin.sql

CREATE TABLE "Odd ""Source""; --" ("the key" integer, "a,b" text, "select" text, "it's 100%s $1 $$ \" text, "x.y" text);
INSERT INTO "Odd ""Source""; --" VALUES (1, 'a', 'b', 'c', 'd');
\set odd_source '''"Odd ""Source""; --"'''
SELECT zipper_create('"Odd $$ ''History''"', :odd_source, key => '"the key"', start_column => '"from"', end_column => '"To Date"',
                     ignore_columns => '"a,b", "x.y"', version_column => '"#"') AS odd_history \gset
SELECT history, key, tracked_columns, start_column, end_column, ignore_columns, version_column FROM zipper_tables;
SELECT * FROM zipper_merge(:'odd_history', :odd_source, jan(1));
UPDATE "Odd ""Source""; --" SET "it's 100%s $1 $$ \" = 'new';
SELECT * FROM zipper_diff(:'odd_history', :odd_source, jan(2));
SELECT * FROM zipper_merge(:'odd_history', :odd_source, jan(2));
SELECT * FROM "Odd $$ 'History'_as_of"(jan(2));
SELECT zipper_create_as_of_view(:'odd_history', jan(1));
SELECT count(*) FROM zipper_check(:'odd_history', strict => true);
SELECT * FROM zipper_rollback(:'odd_history', jan(1));

CREATE TABLE 用户 (编号 text PRIMARY KEY, 姓名 text, 日期 text);
INSERT INTO 用户 VALUES ('甲', '张三', '20240101');
SELECT zipper_create('用户拉链表', '用户', start_column => '开始日期', end_column => '结束日期', date_column => '日期');
CALL zipper_backfill('用户拉链表', '用户');
UPDATE 用户 SET 姓名 = '李四', 日期 = '20240102';
SELECT * FROM zipper_merge('用户拉链表', '用户', jan(2));
SELECT * FROM zipper_diff_dates('用户拉链表', jan(1), jan(2));
SELECT * FROM 用户拉链表_as_of(jan(1));

-- Columns named as a generated query might name its own.
CREATE TABLE clashing (key integer PRIMARY KEY, action text, source text, history text, s text, h text, c1 text, k1 text,
                       row_number text, old_row text, count text, day text);
INSERT INTO clashing (key, action) VALUES (1, 'a');
SELECT zipper_create('h', 'clashing');
SELECT * FROM zipper_merge('h', 'clashing', jan(1));
UPDATE clashing SET s = 'b', h = 'c', c1 = 'd';
SELECT * FROM zipper_merge('h', 'clashing', jan(2));
SELECT key, changed_columns FROM zipper_diff_dates('h', jan(1), jan(2));
SELECT count(*) FROM zipper_check('h');

-- A history may call its own period valid_from and valid_until.  In _periods they are half-open all the same.
CALL new_history($$start_column => 'valid_from', end_column => 'valid_until', end_inclusive => true$$);
CALL fill_source('1:a');
SELECT zipper_merge('history', 'source', jan(1));
CALL fill_source('1:b');
SELECT zipper_merge('history', 'source', jan(3));
SELECT * FROM history_periods ORDER BY v;

-- Names of 63 bytes that differ only at the end, the last two in characters of three bytes.
CREATE FUNCTION use_long_name(name text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    history regclass;
BEGIN
    DROP TABLE IF EXISTS long_source;
    EXECUTE format('CREATE TABLE long_source AS SELECT 1 AS id, 1 AS %I', name);
    history := zipper_create(name, 'long_source', key => 'id', partition_by => 'month');
    PERFORM zipper_merge(history, 'long_source', jan(1));
    EXECUTE format('UPDATE long_source SET %I = 2', name);
    PERFORM zipper_merge(history, 'long_source', jan(2));
    RETURN octet_length(name) || ' ' || chains(history, quote_ident(name))
        || ' ' || rows_of('TABLE ' || zipper_create_as_of_view(history, jan(1)));
END $$;
SELECT use_long_name(name) FROM unnest(ARRAY[repeat('n', 62) || '1', repeat('n', 62) || '2', repeat('长', 20) || '甲', repeat('长', 20) || '乙']) name;

-- Each has helpers of its own, with their suffixes whole.
SELECT substring(name FROM '(as_of|between|current|periods)$'), count(DISTINCT name)
FROM (SELECT proname::text FROM pg_proc UNION ALL SELECT relname::text FROM pg_class WHERE relkind = 'v') objects (name)
WHERE name ~ '^(nnn|长长长).*_(as_of|between|current|periods)$' GROUP BY 1 ORDER BY 1;

\i test/regress/end.sql
