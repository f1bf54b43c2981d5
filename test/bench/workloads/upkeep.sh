# shellcheck shell=bash disable=SC2154
# Scopes, corrections, retention, erasure and the questions, each beside the SQL that a user would write.

workloads+=(scope correct prune erase changes load-all)

workload_scope() {
	local region="region = 'region-7'"

	dataset text_key
	sql <<-SQL
		SET search_path = text_key, public;
		SELECT zipper_register('hist', scope_columns => 'region');
		ALTER TABLE src RENAME TO all_regions;
		CREATE TABLE src AS SELECT * FROM all_regions WHERE $region;
		ANALYZE src;
	SQL
	writer zipper "$merge"
	writer by_hand '\i baselines/scope.sql' "$ample
		SELECT \$\$$region\$\$ AS in_scope \\gset"
	race text_key
	drop_dataset text_key
	report_speedup 'one scope of fifty, against SQL' zipper by_hand 1
}

# against_correction KEYS: the range lies inside each key's open version, which splits in three.
against_correction() {
	local fixes="CREATE TEMP TABLE fixes AS SELECT ${reference_columns/user_level/99 AS user_level} FROM hist
		WHERE id <= $1 AND end_date = '9999-12-31'; ANALYZE fixes;"

	writer zipper "SELECT zipper_correct('hist', 'fixes', '2020-02-10', '2020-02-19');" "$fixes"
	writer by_hand '\i baselines/correct.sql' "$ample $fixes"
	race reference
	report_speedup "zipper_correct of $1 keys, against SQL" zipper by_hand
}

workload_correct() {
	dataset reference
	against_correction 10
	against_correction $((KEYS / 10))
}

workload_prune() {
	dataset reference
	writer zipper "SELECT zipper_prune('hist', '2020-01-02');"
	writer by_hand "DELETE FROM hist WHERE end_date <= '2020-01-02';" "$ample"
	race reference
	report_speedup 'zipper_prune, against DELETE' zipper by_hand
}

# against_erasure KEYS
against_erasure() {
	writer zipper "SELECT zipper_erase('hist', (SELECT jsonb_agg(jsonb_build_object('id', id)) FROM generate_series(1, $1) id));"
	writer by_hand "DELETE FROM hist WHERE id = ANY (ARRAY(SELECT generate_series(1, $1)));" "$ample"
	race reference
	report_speedup "zipper_erase of $1 keys, against DELETE" zipper by_hand
}

workload_erase() {
	dataset reference
	against_erasure 1
	against_erasure $((KEYS / 100))
}

# against_changes LABEL KEY CONDITION
against_changes() {
	reader zipper "SELECT count(*) AS result FROM zipper_changes('hist', $2) WHERE action = 'update' \\gset"
	reader by_hand '\i baselines/changes.sql' "$ample
		SELECT \$\$$3\$\$ AS wanted \\gset"
	reset=' ' race tenth
	report_speedup "zipper_changes of $1, against SQL" zipper by_hand
}

workload_changes() {
	dataset tenth
	against_changes 'one key' "'{\"id\": 7}'" 'id = 7'
	against_changes "$((KEYS / 10)) keys" NULL true
}

# against_script COPIES KEYS: both commit each history, so every turn gets new copies.
against_script() {
	local script='' copy

	fleet_keys=$2 dataset fleet
	for ((copy = 1; copy <= $1; copy++)); do
		script+="BEGIN; SET LOCAL search_path = copy_$copy, fleet; $ample
			\\i baselines/tuned.sql
			COMMIT;"
	done
	writer zipper "COMMIT; CALL zipper_load_all('2020-03-30', :'histories'); BEGIN;" '' "SET LOCAL search_path = copy_$1;"
	writer by_hand "COMMIT; $script BEGIN;" '' "SET LOCAL search_path = copy_$1;"
	before_turn="\\set copies $1
		\\i sql/fleet.sql" reset=' ' race fleet
	sql <<<"DROP SCHEMA $(seq -s , -f 'copy_%g' "$1") CASCADE;"
	drop_dataset fleet
	report_speedup "zipper_load_all of $1 x $2 keys, against SQL" zipper by_hand
}

dataset_fleet() { generated "$fleet_keys"; }

workload_load_all() {
	against_script 50 $((KEYS / 1000))
	against_script 5 $((KEYS / 5))
}
