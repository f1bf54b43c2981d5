# shellcheck shell=bash disable=SC2154
# How a merge's time grows with the history.

workloads+=(closed-versions tenfold delta)

# time_merge DATASET BASELINE_FILE: leaves the time in median_ms[DATASET].
time_merge() {
	dataset "$1"
	writer "$1" "$merge"
	witness by_hand "\\i baselines/$2" "$ample"
	race "$1"
}

workload_tenfold() {
	time_merge reference tuned.sql
	time_merge tenfold tuned.sql
	median_ms[per_reference_size]=$(calculate "${median_ms[tenfold]} / 10")
	report_cost "ten times the keys, time per $KEYS" per_reference_size reference 1.3
}

workload_closed_versions() {
	local name

	for name in partitioned partitioned_deep; do
		time_merge "$name" recipe.sql
		drop_dataset "$name"
	done
	report_cost 'ten times the closed versions, partitioned' partitioned_deep partitioned 1.2
}

# time_delta DATASET KEYS: changes 1,000 keys that are spread over the whole table.
time_delta() {
	dataset "$1"
	sql <<-SQL
		SET search_path = $1;
		CREATE TABLE IF NOT EXISTS feed AS
		SELECT ${reference_columns/user_level/user_level + 7 AS user_level} FROM src
		WHERE id % greatest($2 / 1000, 1) = 0 LIMIT 1000;
		ANALYZE feed;
	SQL
	writer "$1" "SELECT zipper_merge('hist', 'feed', '2020-03-30', mode => 'delta');"
	writer by_hand '\i baselines/delta.sql' "$ample
		SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off; SET LOCAL enable_bitmapscan = off;"
	race "$1"
}

workload_delta() {
	time_delta tenth $((KEYS / 10))
	time_delta tenfold $((KEYS * 10))
	report_cost "a delta into $((KEYS * 10)) keys, over $((KEYS / 10))" tenfold tenth 2
	report_speedup "a delta into $((KEYS * 10)) keys, against SQL" tenfold by_hand
}
