-- Sums up hist in :result: the periods of all rows, and every value of those opened or closed since February.
SELECT concat_ws('/', count(*), sum(end_date - start_date),
                 sum(hashtext(h::text)) FILTER (WHERE start_date > '2020-02-01'
                                                   OR end_date BETWEEN '2020-02-01' AND '9999-12-30')) AS result
FROM hist h \gset
