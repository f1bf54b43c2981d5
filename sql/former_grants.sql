-- A GRANT that names a call as version 1.0.0 declared it reaches today's calls, and nothing else.
\i test/regress/begin.sql
CREATE ROLE regress_grantee;
CREATE VIEW granted AS
SELECT coalesce(string_agg(format('%s.%s/%s', pronamespace::regnamespace, proname, pronargs), ' ' ORDER BY proname), 'none')
FROM pg_proc WHERE proacl::text ~ 'regress_grantee';

-- Other types, or another schema
GRANT EXECUTE ON FUNCTION public.zipper_rollback(text, text, text) TO regress_grantee;
GRANT EXECUTE ON FUNCTION scratch.zipper_rollback(regclass, timestamp, boolean) TO regress_grantee;
TABLE granted;  -- none

-- The user's namesakes are neither granted nor in the way.
BEGIN;
CREATE FUNCTION public.zipper_prune(text) RETURNS integer LANGUAGE sql AS 'SELECT 1';
ALTER FUNCTION public.zipper_erase RENAME TO erase_key;
CREATE FUNCTION public.zipper_erase(text) RETURNS integer LANGUAGE sql AS 'SELECT 1';
GRANT EXECUTE ON FUNCTION public.zipper_rollback(history regclass, keep_through timestamp without time zone, force boolean,
                                                 OUT removed bigint, OUT reopened bigint) TO regress_grantee;
TABLE granted;  -- zipper_prune/2 and zipper_rollback/4
ROLLBACK;

-- The user's function of the very same signature is what the statement means.
BEGIN;
CREATE FUNCTION public.zipper_rollback(regclass, timestamp, boolean) RETURNS integer LANGUAGE sql AS 'SELECT 1';
GRANT EXECUTE ON FUNCTION public.zipper_rollback(regclass, timestamp, boolean) TO regress_grantee;
TABLE granted;  -- zipper_rollback/3
ROLLBACK;

DROP ROLE regress_grantee;
\i test/regress/end.sql
