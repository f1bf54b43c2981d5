-- A second history of the same keys, which changes on other days.  Every tenth key has a gap, and as many have no rows.
CREATE TABLE tiers AS
SELECT id::bigint, (id + version) % 4 AS tier, date '2019-12-01' + version * 45 + id % 20 AS start_date,
       CASE version WHEN 2 THEN date '9999-12-31' ELSE date '2019-12-01' + (version + 1) * 45 + id % 20 END AS end_date
FROM generate_series(0, 2) version, generate_series(1, :keys) id
WHERE id % 10 <> 0 AND (id % 10 <> 1 OR version <> 1);
ALTER TABLE tiers ADD PRIMARY KEY (id, start_date);
VACUUM ANALYZE tiers;
SELECT zipper_register('tiers', key => 'id'), zipper_create_join_view('joined', 'hist', 'tiers');

-- By hand: cut each left version at the right one's bounds, and look up the right version of each piece.
CREATE VIEW joined_by_hand AS
SELECT p.id, p.balance, t.tier, p.valid_from, p.valid_until
FROM (SELECT id, balance, bound AS valid_from,
             lead(bound, 1, end_date) OVER (PARTITION BY id, start_date ORDER BY bound) AS valid_until
      FROM (SELECT id, balance, start_date, end_date, start_date AS bound FROM hist
            UNION
            SELECT h.id, h.balance, h.start_date, h.end_date, b.bound
            FROM hist h JOIN tiers t USING (id), LATERAL (VALUES (t.start_date), (t.end_date)) b (bound)
            WHERE b.bound > h.start_date AND b.bound < h.end_date) bounds) p
LEFT JOIN tiers t ON t.id = p.id AND t.start_date <= p.valid_from AND p.valid_from < t.end_date;
