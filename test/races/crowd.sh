# shellcheck shell=bash
# Clients at every isolation level merge, backfill and roll back one history in whatever order the
# server lets them.  All loads are snapshots, so the days in the log fix what the history must be.

# shellcheck source=test/races/stage.sh
source "$(dirname "${BASH_SOURCE[0]}")/stage.sh"

CROWD_DAYS=8

random_call() {
	local day=$((1 + RANDOM % CROWD_DAYS))
	case $((RANDOM % 6)) in
	0) call="SELECT zipper_rollback('history', nth_day($day), force => true)" ;;
	1) call="CALL zipper_backfill('history', 'feed', from_date => nth_day($day), to_date => nth_day($day + 1))" ;;
	*) call=$(merge_of "$day" 'allow_past => true') ;;
	esac
}

# ROUNDS=N runs it for longer.
crowd() {
	local -A levels=([one]='read committed' [two]='read committed' [three]='repeatable read'
		[four]=serializable)
	local name round call
	RANDOM=$SEED
	create_feed "$CROWD_DAYS" 40
	for name in "${!levels[@]}"; do
		connect_at "${levels[$name]}" "$name"
	done

	for ((round = 0; round < ${ROUNDS:-25}; round++)); do
		for name in "${!levels[@]}"; do
			random_call
			send "$name" "$call"
			expect admin 'SELECT wrong_rows FROM verdict' 0
		done
		for name in "${!levels[@]}"; do
			receive "$name"
			[[ ! $answer =~ ERROR|FATAL|error: ]] ||
				[[ $answer == "$STALE" && ${levels[$name]} != 'read committed' ]] ||
				fail "round $round, ${levels[$name]}: $answer"
		done
	done

	run admin "CALL zipper_backfill('history', 'feed')"
	expect_days "$(seq -s ' ' "$CROWD_DAYS")"
}
