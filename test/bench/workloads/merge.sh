# shellcheck shell=bash disable=SC2154
# A new day, on the reference data and on other shapes.

workloads+=(reference new-connection one-core stock view casts text-key nulls column-order dropped-columns wide toasted colliding
	aged churn all-changed first-load hundred)

merge="SELECT zipper_merge('hist', 'src', '2020-03-30');"

# The least that any merge must do: read both sides, and write changes that are already known.
enter_limit() {
	writer limit "SELECT count(id) FROM src;
		SELECT count(id) FROM hist WHERE end_date = '9999-12-31';
		\\i baselines/write.sql" "$ample
		\\i baselines/compare.sql"
}

enter_reference() {
	dataset reference
	writer zipper "$merge"
	writer tuned '\i baselines/tuned.sql' "$ample"
}

workload_reference() {
	enter_reference
	writer recipe '\i baselines/recipe.sql' "$ample"
	enter_limit
	race reference
	report_speedup 'reference, against tuned SQL' zipper tuned 4
	report_speedup 'reference, against the recipe' zipper recipe
	report_cost 'reference, over two scans and the writes' zipper limit
}

# As under cron.  The time is that of the call, with loading the library but not with connecting.
workload_new_connection() {
	enter_reference
	enter_limit
	before_turn="\\connect
		SET search_path = reference, public; SET maintenance_work_mem = '512MB';" race reference
	report_speedup 'in a new connection, against tuned SQL' zipper tuned 4
	report_cost 'new connection, over two scans and the writes' zipper limit
}

workload_one_core() {
	enter_reference
	enter_limit
	session_settings='SET max_parallel_workers_per_gather = 0;' race reference
	report_speedup 'one core, against tuned SQL' zipper tuned 3
	report_cost 'one core, over two scans and the writes' zipper limit
}

workload_stock() {
	enter_reference
	restart_with_stock_settings
	race reference
	restart_with_tuned_settings
	report_speedup 'stock settings, against tuned SQL' zipper tuned 3
}

# against_tuned DATASET LABEL TARGET [SQL_BEFORE_BASELINE]
against_tuned() {
	dataset "$1"
	writer zipper "$merge"
	writer tuned '\i baselines/compare.sql
		\i baselines/write.sql' "$ample ${4-}"
	race "$1"
	drop_dataset "$1"
	report_speedup "$2" zipper tuned "$3"
}

workload_view() { against_tuned view 'the source is a view' 2; }
workload_casts() { against_tuned casts 'the source needs casts' 2; }
workload_text_key() { against_tuned text_key 'composite text keys' 3; }
workload_nulls() { against_tuned nulls 'NULLs' 3; }
workload_column_order() { against_tuned column_order 'another column order' 3; }
workload_dropped_columns() { against_tuned dropped_columns 'dropped columns' 3; }
workload_wide() { against_tuned wide '200 columns' 3; }
workload_toasted() { against_tuned toasted 'toasted values' 3; }

workload_churn() {
	enter_limit
	against_tuned churn '30% of the keys changed' 1.3
	report_cost '30% changed, over two scans and the writes' zipper limit
}

workload_all_changed() {
	enter_limit
	against_tuned all_changed 'every key changed' 1.1
	report_cost 'all changed, over two scans and the writes' zipper limit
}

workload_aged() { against_tuned aged 'after a year of 2% daily change' 3; }

# A second join condition gives the baseline's hash table the spread that the key's own hash lacks.
workload_colliding() {
	against_tuned colliding 'keys whose hashes collide' 3 \
		"\\set same_key 'h.id = s.id AND h.id >> 32 = s.id >> 32'"
}

workload_first_load() {
	dataset empty
	writer zipper "$merge"
	writer insert "INSERT INTO hist SELECT *, '2020-03-30', '9999-12-31' FROM src;" "$ample"
	reset='TRUNCATE hist;' race empty
	drop_dataset empty
	report_speedup 'first load, against INSERT ... SELECT' zipper insert 2
}

workload_hundred() {
	dataset hundred
	writer zipper "$merge"
	writer tuned '\i baselines/tuned.sql' "$ample"
	rounds=51 race hundred
	report_cost '100 keys, over tuned SQL' zipper tuned 1.5
}
