-- Remakes hist partitioned by its end date, with :closed closed versions of each key.
ALTER TABLE hist RENAME TO plain;
CREATE TABLE hist (LIKE plain) PARTITION BY RANGE (end_date);
CREATE TABLE hist_january PARTITION OF hist FOR VALUES FROM (MINVALUE) TO ('2020-02-01');
CREATE TABLE hist_later PARTITION OF hist FOR VALUES FROM ('2020-02-01') TO ('9999-12-31');
CREATE TABLE hist_open PARTITION OF hist FOR VALUES FROM ('9999-12-31') TO (MAXVALUE);

INSERT INTO hist
SELECT id, name, birthday, gender, email, user_level + age, address, balance, create_time, operate_time,
       start_date - age, CASE WHEN age = 0 THEN end_date ELSE start_date - age + 1 END
FROM plain, generate_series(0, :closed) age
WHERE end_date = '9999-12-31';
DROP TABLE plain;

ALTER TABLE hist ADD PRIMARY KEY (id, start_date, end_date);
CREATE INDEX ON hist (end_date);
VACUUM ANALYZE hist;
