-- Builds the whole history from daily snapshots in one sort, where a loop over the days would scan src for each.
-- The inner query keeps the days on which a version opens or the key is last seen.
INSERT INTO hist
SELECT :columns, dt, CASE WHEN end_date > :'last_day' THEN '9999-12-31' ELSE end_date END
FROM (SELECT *, CASE WHEN vanishes THEN dt + 1 ELSE lead(dt + (NOT opens)::int) OVER days END AS end_date
      FROM (SELECT *,
                   lead(dt) OVER days IS DISTINCT FROM dt + 1 AS vanishes,
                   lag((dt + 1, name, birthday, gender, email, user_level, address, balance, create_time, operate_time))
                       OVER days IS DISTINCT FROM
                       (dt, name, birthday, gender, email, user_level, address, balance, create_time, operate_time) AS opens
            FROM src
            WINDOW days AS (PARTITION BY id ORDER BY dt)) marked
      WHERE opens OR vanishes
      WINDOW days AS (PARTITION BY id ORDER BY dt)) ended
WHERE opens;
