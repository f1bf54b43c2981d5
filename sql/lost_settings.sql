-- A load does not register a history with the defaults when its own settings are gone.
\i test/regress/begin.sql

CALL new_history($$mode => 'delta'$$);
SELECT * FROM load(1, '1:a 2:x');
DELETE FROM zipper_internal.log WHERE history = 'history'::regclass;
SELECT refused_load(2, '1:b');
SELECT zipper_register('history', mode => 'delta');
SELECT * FROM load(2, '1:b');  -- key 2 stays

-- To unregister it is to ask for them.
SELECT zipper_unregister('history');
SELECT * FROM load(3, '1:b');  -- key 2 ends

\i test/regress/end.sql
