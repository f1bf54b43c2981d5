-- The Hive recipe on its own tables: all text, a full first day and then changes, inclusive ends.
\i test/regress/begin.sql

CREATE TABLE ods_user_info (id text, name text, birthday text, gender text, email text, user_level text,
                            create_time text, operate_time text, dt text);
CREATE TABLE dwd_dim_user_info_his (id text, name text, birthday text, gender text, email text, user_level text,
                                    create_time text, operate_time text, start_date text, end_date text);
INSERT INTO ods_user_info VALUES
    ('1', 'Ann', '1990-01-01', 'F', 'ann@example.com', '1', '2020-03-01', NULL, '2020-03-10'),
    ('2', 'Bo', '1991-02-02', 'M', 'bo@example.com', '1', '2020-03-02', NULL, '2020-03-10'),
    ('3', 'Cy', '1992-03-03', 'M', 'cy@example.com', '2', '2020-03-03', NULL, '2020-03-10'),
    ('2', 'Bo', '1991-02-02', 'M', 'bo@example.com', '2', '2020-03-02', '2020-03-11', '2020-03-11'),
    ('3', 'Cy', '1992-03-03', 'M', 'cy@example.com', '2', '2020-03-03', NULL, '2020-03-11'),
    ('4', 'Di', '1993-04-04', 'F', 'di@example.com', '1', '2020-03-11', NULL, '2020-03-11'),
    ('2', 'Bo', '1991-02-02', 'M', 'bo@example.com', '3', '2020-03-02', '2020-03-12', '2020-03-12');

-- An empty table cannot show how it spells its dates, nor which end bound it has.
SELECT refused($$SELECT zipper_register('dwd_dim_user_info_his', key => 'id')$$);
SELECT refused($$SELECT zipper_register('dwd_dim_user_info_his', key => 'id', open_end => '9999-99-99')$$);
SELECT refused($$SELECT zipper_register('dwd_dim_user_info_his', key => 'id', end_inclusive => true)$$);
SELECT zipper_register('dwd_dim_user_info_his', key => 'id', open_end => '9999-99-99', end_inclusive => true,
                       date_column => 'dt');

SELECT * FROM zipper_merge('dwd_dim_user_info_his', 'ods_user_info', '2020-03-10');  -- 3 0 0 0
-- Key 3 is sent again unchanged, which the recipe would make a version of.
SELECT * FROM zipper_merge('dwd_dim_user_info_his', 'ods_user_info', '2020-03-11', mode => 'delta');  -- 1 1 0 1
SELECT * FROM zipper_merge('dwd_dim_user_info_his', 'ods_user_info', '2020-03-11', mode => 'delta');  -- 0 0 0 3
SELECT * FROM zipper_merge('dwd_dim_user_info_his', 'ods_user_info', '2020-03-12', mode => 'delta');  -- 0 1 0 0
SELECT * FROM dwd_dim_user_info_his ORDER BY id, start_date;

-- The recipe's own predicate and the as-of function agree.
SELECT zipper_create_views('dwd_dim_user_info_his');
SELECT id, user_level FROM dwd_dim_user_info_his
WHERE start_date <= '2020-03-11' AND end_date >= '2020-03-11' ORDER BY id;
SELECT id, user_level FROM dwd_dim_user_info_his_as_of('2020-03-11') ORDER BY id;

-- Exporting a window leaves out key 2's first version only.
SELECT id, start_date, end_date FROM dwd_dim_user_info_his_between('2020-03-11', '2020-06-11') ORDER BY 1, 2;
SELECT id, valid_from, valid_until FROM dwd_dim_user_info_his_periods WHERE id = '2' ORDER BY 2;

SELECT * FROM zipper_rollback('dwd_dim_user_info_his', '2020-03-11');  -- 1 1
SELECT id, user_level, start_date, end_date FROM dwd_dim_user_info_his WHERE id = '2' ORDER BY 3;

\i test/regress/end.sql
