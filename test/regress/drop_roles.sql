\set ECHO none
RESET ROLE;
\i test/regress/end.sql
DROP ROLE regress_owner, regress_loader, regress_reader, regress_stranger;
