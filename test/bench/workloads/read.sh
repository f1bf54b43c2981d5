# shellcheck shell=bash disable=SC2154
# Calls that only read.

workloads+=(diff diff-dates as-of join-view)

# race_diff CALL OLD_ROWS NEW_ROWS [SQL_BEFORE]
race_diff() {
	local digest="SELECT count(*) || '/' || sum(hashtext(d::text)) AS result FROM"

	dataset reference
	reader zipper "$digest $1 d \\gset" "${4-}"
	reader by_hand "$digest differences d \\gset" "${4-} $ample
		SELECT \$\$$2\$\$ AS old_rows, \$\$$3\$\$ AS new_rows \\gset
		\\i baselines/diff.sql"
	race reference
}

workload_diff() {
	race_diff "zipper_diff('hist', 'src', '2020-03-30')" "(SELECT * FROM hist WHERE end_date = '9999-12-31')" src
	report_speedup 'zipper_diff, against SQL' zipper by_hand 1
}

# Only versions that end or start between the dates can differ.
workload_diff_dates() {
	race_diff "zipper_diff_dates('hist', '2020-03-29', '2020-03-30')" \
		"(SELECT * FROM hist WHERE start_date <= '2020-03-29' AND end_date > '2020-03-29' AND end_date <= '2020-03-30')" \
		"(SELECT * FROM hist WHERE start_date > '2020-03-29' AND start_date <= '2020-03-30' AND end_date > '2020-03-30')" \
		"$merge"
	report_speedup 'zipper_diff_dates, against SQL' zipper by_hand 1
}

# race_read LABEL QUERY_WITH_HELPER QUERY_BY_HAND: both run with the same settings.
race_read() {
	reader zipper "$2 \\gset"
	reader by_hand "$3 \\gset"
	rounds=$((ROUNDS * 2 + 1)) race reference
	report_cost "$1, over the predicate" zipper by_hand 1.05
}

workload_as_of() {
	local helper="hist_as_of('2020-02-01') WHERE true"
	local predicate="hist WHERE start_date <= '2020-02-01' AND end_date > '2020-02-01'"
	local total='SELECT sum(balance) AS result FROM' prepared

	dataset reference
	sql -v keys="$KEYS" <<-SQL
		SET search_path = reference, public;
		\\i sql/readers.sql
	SQL
	for prepared in true false; do
		race_read "as-of lookups, prepared: $prepared" \
			"SELECT look_up(\$\$$helper\$\$, $prepared) AS result" "SELECT look_up(\$\$$predicate\$\$, $prepared) AS result"
	done
	race_read 'as-of scan' "$total $helper" "$total $predicate"
	race_read 'fact join' \
		"$total facts f JOIN hist_periods h ON h.id = f.id AND f.day >= valid_from AND f.day < valid_until" \
		"$total facts f JOIN hist h ON h.id = f.id AND f.day >= start_date AND f.day < end_date"
}

# race_join LABEL CONDITION
race_join() {
	local digest="SELECT concat_ws('/', count(*), sum(balance), sum(tier), sum(valid_from - '2020-01-01'),
		sum(least(valid_until, '2021-01-01') - valid_from)) AS result FROM"

	reader zipper "$digest joined WHERE $2 \\gset" "$ample"
	reader by_hand "$digest joined_by_hand WHERE $2 \\gset" "$ample"
	reset=' ' race reference
	report_speedup "join view of $1, against SQL" zipper by_hand
}

workload_join_view() {
	dataset reference
	sql -v keys="$KEYS" <<-SQL
		SET search_path = reference, public;
		\\i sql/tiers.sql
	SQL
	rounds=51 race_join 'one key' 'id = 11'
	race_join "$KEYS keys" true
	sql <<<'DROP TABLE reference.tiers CASCADE;'
}
