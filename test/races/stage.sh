# shellcheck shell=bash
# What the races share: the connections "first" and "second", and ways to say what should happen.

# shellcheck source=test/scenario/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../scenario/lib.sh"

MERGE_DAY1="SELECT * FROM zipper_merge('history', 'day1', nth_day(1), key => 'id')"
# shellcheck disable=SC2034  # for the files that source this
MERGE_DAY2="SELECT * FROM zipper_merge('history', 'day2', nth_day(2))" \
	MERGE_DAY3="SELECT * FROM zipper_merge('history', 'day3', nth_day(3))"
STALE='ERROR:  40001'

# connect_at LEVEL NAME
connect_at() {
	PGOPTIONS="$PGOPTIONS -c default_transaction_isolation=${1/ /\\ }" connect "$2"
}

# at_level LEVEL RACE: day 1 is loaded, unless the race's name ends in _unregistered.
at_level() {
	level=$1
	run_file admin races/tables.sql
	[[ $2 == *_unregistered ]] || run admin "$MERGE_DAY1"
	connect_at "$level" first
	connect_at "$level" second
	"$2"
}

is_read_committed() {
	[[ $level == 'read committed' ]]
}

# overtake FIRST_SQL SECOND_SQL [COMMIT|ROLLBACK]: second starts, has to wait, and first ends.
overtake() {
	run first "BEGIN; $1"
	send_until_blocked second "$2"
	run first "${3:-COMMIT}"
}

# race FIRST_SQL SECOND_SQL ANSWER
# Under READ COMMITTED second then gets the answer.  Above it, second's snapshot is older than
# first's commit, so it must fail to serialize, and get the answer on its next try.
race() {
	overtake "$1" "$2"
	if ! is_read_committed; then
		expect_answer second "$STALE"
		send second "$2"
	fi
	expect_answer second "$3"
}

# expect_chains CHAINS [NAME]: 1:a[1,3) is key 1 holding a on days 1 and 2; 1:a[1,) is open.
expect_chains() {
	expect "${2:-admin}" "
		SELECT string_agg(format('%s:%s[%s,%s)', id, value, start_date - nth_day(0),
		                         nullif(end_date, '9999-12-31') - nth_day(0)),
		                  ' ' ORDER BY id, start_date)
		FROM history" "$1"
}

# expect_loads DAYS: a rerun is listed again.
expect_loads() {
	expect admin "SELECT string_agg((date - nth_day(0))::text, ' ' ORDER BY date)
	              FROM zipper_loads WHERE history = 'history'::regclass" "$1"
}
