-- What the as-of workloads need beside the history.
SELECT zipper_create_views('hist');

CREATE TABLE facts AS
SELECT 1 + abs(hashint4(n) % :keys)::bigint AS id, date '2020-01-01' + n % 3 AS day
FROM generate_series(1, :keys / 5) n;
VACUUM ANALYZE facts;

-- Looks up 5,000 keys one by one, through one plan or planning each.
CREATE FUNCTION look_up(versions text, prepared boolean) RETURNS numeric LANGUAGE plpgsql AS $function$
DECLARE
    query text := format('SELECT balance FROM %s AND id = wanted', versions);
BEGIN
    EXECUTE format($block$DO $$
        DECLARE total numeric := 0; one numeric;
        BEGIN
            FOR wanted IN 1 .. 5000 LOOP
                %s;
                total := total + coalesce(one, 0);
            END LOOP;
            PERFORM set_config('bench.total', total::text, true);
        END $$ $block$,
        CASE WHEN prepared THEN query || ' INTO one'
             ELSE format('EXECUTE %L INTO one USING wanted', replace(query, 'wanted', '$1')) END);
    RETURN current_setting('bench.total');
END
$function$;
