-- A dated source of :days snapshots, an empty history for it, and a judge of that history.
-- Each day some of the :keys keys change, some leave, and some come back.

CREATE TABLE feed (id integer, value text, dt date);
INSERT INTO feed
SELECT id, 'v' || (id + n) / 5, nth_day(n)
FROM generate_series(1, :days) n, generate_series(1, :keys) id
WHERE (id + 3 * n) % 11 <> 0;

SELECT zipper_create('history', 'feed', key => 'id', date_column => 'dt');

-- Works out, without zipper, the one history that the days in the log allow.
CREATE VIEW verdict AS
WITH loaded AS (
    SELECT date, row_number() OVER in_order AS position,
           lead(date, 1, date '9999-12-31') OVER in_order AS next_date
    FROM (SELECT DISTINCT date FROM zipper_loads WHERE history = 'history'::regclass) dates
    WINDOW in_order AS (ORDER BY date)
), expected AS (
    SELECT id, value, min(date) AS start_date, max(next_date) AS end_date
    FROM (SELECT id, value, date, next_date,
                 position - row_number() OVER (PARTITION BY id, value ORDER BY date) AS island
          FROM feed JOIN loaded ON dt = date) days
    GROUP BY id, value, island
), differences AS (
    SELECT id
    FROM (SELECT *, 1 AS side FROM expected
          UNION ALL
          SELECT id, value, start_date, end_date, -1 FROM history) both_sides
    GROUP BY id, value, start_date, end_date
    HAVING sum(side) <> 0
)
SELECT (SELECT coalesce(string_agg((date - nth_day(0))::text, ' ' ORDER BY date), '') FROM loaded) AS days,
       (SELECT count(*) FROM differences) AS wrong_rows;
