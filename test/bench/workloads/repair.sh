# shellcheck shell=bash disable=SC2154
# Late days, rollback, backfill, and the checks of a whole history.

workloads+=(late-day rollback backfill backfill-growth check adoption)

# The day after changes another 1% of the keys, so the late day splits versions as well as moving their starts.
workload_late_day() {
	local day_after="SELECT zipper_merge('hist', 'day_after', '2020-03-31');"

	dataset reference
	sql <<-SQL
		CREATE VIEW reference.day_after AS
		SELECT ${reference_columns/user_level/user_level + (id % 100 = 0)::int AS user_level} FROM reference.src;
	SQL
	writer new_day "$merge" '' "$day_after"
	writer late_day "SELECT zipper_merge('hist', 'src', '2020-03-30', allow_past => true);" "$day_after"
	race reference
	sql <<<'DROP VIEW reference.day_after;'
	report_cost 'a late day, over a new day' late_day new_day 2
}

workload_rollback() {
	dataset reference
	reader merge "$merge"
	writer zipper "SELECT zipper_rollback('hist', '2020-03-29');" "$merge"
	writer by_hand "DELETE FROM hist WHERE end_date > '2020-03-29' AND start_date > '2020-03-29';
		UPDATE hist SET end_date = '9999-12-31' WHERE end_date > '2020-03-29' AND end_date < '9999-12-31';" "$merge $ample"
	race reference
	report_cost 'rollback of a day, over its merge' zipper merge 1
	report_speedup 'rollback of a day, against SQL' zipper by_hand
}

# race_backfill DATASET writer|witness: leaves zipper's time in median_ms[DATASET].
race_backfill() {
	dataset "$1"
	writer "$1" "CALL zipper_backfill('hist', 'src', 'dt');"
	"$2" by_hand '\i baselines/backfill.sql' "$ample
		SELECT max(dt) AS last_day FROM src \\gset"
	reset='TRUNCATE hist;' race "$1"
	drop_dataset "$1"
}

workload_backfill() {
	race_backfill month writer
	report_speedup '30-day backfill, against SQL' month by_hand 1
}

# A backfill that scanned the whole source for each day would take four times as long per day.
workload_backfill_growth() {
	race_backfill few_days witness
	race_backfill many_days witness
	median_ms[per_thirty_days]=$(calculate "${median_ms[many_days]} / 4")
	report_cost 'a 120-day backfill, time per 30 days' per_thirty_days few_days
}

chains="$ample
	\\i baselines/chains.sql"

workload_check() {
	local overlap="UPDATE hist SET end_date = end_date + 1
		WHERE id = ANY (ARRAY(SELECT generate_series(1, $KEYS, 1000))) AND start_date = '2020-01-01';"

	dataset reference
	reader zipper "SELECT count(*) || '/' || sum((key ->> 'id')::bigint) AS result FROM zipper_check('hist') \\gset" "$overlap"
	reader by_hand "SELECT count(*) || '/' || sum(id) AS result FROM chains WHERE faulty \\gset" "$overlap $chains"
	race reference
	report_speedup 'zipper_check, against SQL' zipper by_hand 1
}

workload_adoption() {
	dataset reference
	reader zipper "SELECT zipper_register('hist');
		SELECT concat_ws('/', 0, adopted_through, open_end, end_inclusive) AS result
		FROM zipper_tables WHERE history = 'hist'::regclass \\gset" "SELECT zipper_unregister('hist');"
	reader by_hand "SELECT concat_ws('/', count(*) FILTER (WHERE faulty),
			greatest(max(start_date), max(end_date) FILTER (WHERE end_date < '2999-01-01')), max(end_date),
			NOT bool_or(end_date = next_start)) AS result FROM chains \\gset" "$chains"
	race reference
	report_speedup 'adoption, against SQL' zipper by_hand 1
}
