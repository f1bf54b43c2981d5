-- Merges the few rows of feed through the key's index.
WITH closed AS (
    UPDATE hist h SET end_date = '2020-03-30' FROM feed s
    WHERE h.id = s.id AND h.end_date = '9999-12-31' AND (:source_values) IS DISTINCT FROM (:history_values)
    RETURNING h.id)
INSERT INTO hist
SELECT *, '2020-03-30', '9999-12-31' FROM feed s
WHERE id IN (SELECT id FROM closed)
   OR (SELECT true FROM hist h WHERE h.id = s.id AND h.end_date = '9999-12-31') IS NULL;
