-- Functions that outlive a scenario's schema.

CREATE FUNCTION public.nth_day(n integer) RETURNS date
LANGUAGE sql IMMUTABLE AS $$ SELECT date '2019-12-31' + n $$;

/*
 * The gate stops a merge at a chosen row: a view or a constraint calls pass_gate(), which waits
 * while another connection is in a transaction that has called close_gate().
 */
CREATE FUNCTION public.pass_gate() RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_lock_shared(1);
    RETURN pg_advisory_unlock_shared(1);
END $$;

-- On Greenplum each segment has locks of its own, which only the session's number ties together.
SELECT CASE WHEN greenplum THEN 'gp_dist_random(''gp_id'')' ELSE '(SELECT) here' END AS each_node,
       CASE WHEN greenplum THEN 'mppsessionid = sess_id' ELSE 'l.pid = a.pid' END AS same_session
FROM (SELECT EXISTS (SELECT FROM pg_settings WHERE name = 'gp_role') AS greenplum) server \gset

SELECT format($$CREATE FUNCTION public.close_gate() RETURNS SETOF void LANGUAGE sql
                AS $body$ SELECT pg_advisory_xact_lock(1) FROM %s $body$ $$, :'each_node'),
       format($$CREATE FUNCTION public.is_waiting(backend integer) RETURNS boolean LANGUAGE sql
                AS 'SELECT count(*) > 0 FROM pg_locks l, pg_stat_activity a
                    WHERE a.pid = backend AND %s AND NOT granted'$$, :'same_session') \gexec
