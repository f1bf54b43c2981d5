\set ECHO none
SET client_min_messages = warning;
DROP SCHEMA scratch, helper CASCADE;
-- Prints nothing, as dropped histories are forgotten.
SELECT 'still registered', history FROM public.zipper_tables;
