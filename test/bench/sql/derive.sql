-- Builds src and hist from the reference tables, which is much quicker than generating them.
-- wanted: keys, a part or a multiple of the reference's. shape, source_shape: select lists. key: its columns.
-- Rows keep the reference's order: closed versions first, and the source shuffled.
SELECT least(:wanted, :keys) AS share, greatest(:wanted / :keys, 1) AS copies \gset
\set values 'name, birthday, gender, email, user_level, address, balance, create_time, operate_time'

-- Tables that are filled in the transaction that creates them need no WAL.
BEGIN;
CREATE TABLE hist AS SELECT :shape, start_date, end_date FROM reference.hist LIMIT 0;
CREATE TABLE src AS SELECT :source_shape FROM reference.src LIMIT 0;

SELECT format('INSERT INTO hist SELECT %s, start_date, end_date FROM
               (SELECT id + %s AS id, %s, start_date, end_date FROM reference.hist
                WHERE id <= %s AND start_date = %L) copied',
              :'shape', copy * 2::bigint * :keys, :'values', :share, date '2020-01-01' + version)
FROM generate_series(0, 1) version, generate_series(0, :copies - 1) copy
ORDER BY version, copy \gexec

SELECT format('INSERT INTO src SELECT %s FROM
               (SELECT id + %s AS id, %s FROM reference.src
                WHERE id <= %s OR id BETWEEN %s + 1 AND %5$s + %4$s / 200) copied',
              :'source_shape', copy * 2::bigint * :keys, :'values', :share, :keys)
FROM generate_series(0, :copies - 1) copy \gexec

ALTER TABLE hist ADD PRIMARY KEY (:key, start_date);
CREATE INDEX ON hist (end_date);
COMMIT;
VACUUM ANALYZE src, hist;
