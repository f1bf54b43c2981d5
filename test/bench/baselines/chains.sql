-- Each version beside the start of the next, in one ordered pass; checking and adopting both come down to it.
CREATE TEMP VIEW chains AS
SELECT *, end_date > next_start OR start_date >= end_date OR id IS NULL AS faulty
FROM (SELECT id, start_date, end_date, lead(start_date) OVER (PARTITION BY id ORDER BY start_date) AS next_start
      FROM hist) neighbours;
