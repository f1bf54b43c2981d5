-- The second half of tuned.sql, for any columns.
UPDATE hist SET end_date = '2020-03-30'
WHERE ctid = ANY (ARRAY(SELECT address_of_row FROM delta WHERE address_of_row IS NOT NULL));

INSERT INTO hist SELECT :columns, '2020-03-30', '9999-12-31' FROM delta WHERE :key_column IS NOT NULL;
