# shellcheck shell=bash
# What a dump holds of a key after zipper_erase.

# shellcheck source=test/moving/stage.sh
source "$(dirname "${BASH_SOURCE[0]}")/stage.sh"

# Both keys have versions, events, a correction with its witness, and a rejection.
erased_key_is_not_dumped() {
	run admin "CREATE TABLE people (land text, name text, city text, dt date, op text, place text);
	           SELECT zipper_create('person', 'people', key => 'land, name', scope_columns => 'land',
	                                date_column => 'dt', op_column => 'op', order_by => 'place');
	           INSERT INTO people SELECT 'eu', who || '_name', who || '_city' || day, date '2020-01-01' + day,
	                                     CASE day WHEN 3 THEN 'D' ELSE 'U' END, who || '_place' || day
	           FROM unnest('{erased, retained}'::text[]) who, generate_series(1, 4) day;
	           SELECT zipper_apply('person', 'people');
	           CREATE TABLE mended AS SELECT land, name, city || '_mended' AS city FROM people WHERE dt = '2020-01-02';
	           SELECT zipper_correct('person', 'mended', '2020-01-02', '2020-01-02');
	           INSERT INTO mended SELECT land, name, city || '_twin' FROM mended;
	           SELECT zipper_merge('person', 'mended', '2020-01-09', mode => 'snapshot', date_column => '',
	                               op_column => '', order_by => '', on_bad_key => 'skip');
	           DROP TABLE people, mended"
	expect admin "SELECT count(DISTINCT kind) FROM person_ledger WHERE key_2 = 'erased_name'" 4
	local retained
	retained=$(pg_dump | grep -c retained_)

	expect admin "SELECT zipper_erase('person', '{\"land\": \"eu\", \"name\": \"erased_name\"}')" 3
	pg_dump --file="$scratch/erased.sql"
	expect_equal 'what the dump has of the key' "$(grep erased_ "$scratch/erased.sql" || true)" ''
	expect_equal 'the lines about the other key' "$(grep -c retained_ "$scratch/erased.sql")" "$retained"
}
