# shellcheck shell=bash
# Races between calls that change one history.  They must queue, and leave what they would in turn.

# shellcheck source=test/races/stage.sh
source "$(dirname "${BASH_SOURCE[0]}")/stage.sh"

same_day() {
	race "$MERGE_DAY2" "$MERGE_DAY2" '0|0|0|2'
	expect_chains '1:a[1,2) 1:b[2,) 2:x[1,)'
	expect_loads '1 2 2'
}

next_day() {
	race "$MERGE_DAY2" "$MERGE_DAY3" '1|1|0|1'
	expect_chains '1:a[1,2) 1:b[2,3) 1:c[3,) 2:x[1,) 3:y[3,)'
	expect_loads '1 2 3'
}

earlier_day() {
	race "$MERGE_DAY3" "$MERGE_DAY2" 'ERROR:  55000'
	expect_chains '1:a[1,3) 1:c[3,) 2:x[1,) 3:y[3,)'
	expect_loads '1 3'
}

first_aborts() {
	overtake "$MERGE_DAY3" "$MERGE_DAY2" ROLLBACK
	expect_answer second '0|1|0|1'
	expect_chains '1:a[1,2) 1:b[2,) 2:x[1,)'
	expect_loads '1 2'
}

# No row is updated, so the server itself sees no conflict.
both_only_insert() {
	local delta="SELECT * FROM zipper_merge('history', 'newcomer', nth_day(2), mode => 'delta')"
	race "$delta" "$delta" '0|0|0|1'
	expect_chains '1:a[1,) 2:x[1,) 9:n[2,)'
}

stale_without_waiting() {
	local delta="SELECT * FROM zipper_merge('history', 'newcomer', nth_day(2), mode => 'delta')"
	run second 'BEGIN; SELECT count(*) FROM history'
	run first "$delta"
	if is_read_committed; then
		expect second "$delta" '0|0|0|1'
	else
		expect second "$delta" "$STALE"
	fi
	run second COMMIT
	expect_chains '1:a[1,) 2:x[1,) 9:n[2,)'
}

first_merges_unregistered() {
	race "$MERGE_DAY1" "$MERGE_DAY1" '0|0|0|2'
	expect_chains '1:a[1,) 2:x[1,)'
	expect admin "SELECT key, adopted_through FROM zipper_tables" 'id|'
}

first_merges_with_other_keys_unregistered() {
	race "$MERGE_DAY1" "SELECT zipper_merge('history', 'day2', nth_day(2), key => 'id, value')" \
		'ERROR:  22023'
	expect_chains '1:a[1,) 2:x[1,)'
}

merge_after_rollback() {
	run admin "$MERGE_DAY3"
	race "SELECT zipper_rollback('history', nth_day(1))" "$MERGE_DAY2" '0|1|0|1'
	expect_chains '1:a[1,2) 1:b[2,) 2:x[1,)'
	expect_loads '1 2'
}

rollback_after_merge() {
	race "$MERGE_DAY3" "SELECT * FROM zipper_rollback('history', nth_day(1))" '2|1'
	expect_chains '1:a[1,) 2:x[1,)'
	expect_loads 1
}

merge_after_register() {
	race "SELECT zipper_register('history', on_delete => 'purge', max_delete_ratio => 1)" \
		"SELECT * FROM zipper_merge('history', 'newcomer', nth_day(2))" '1|0|2|0'
	expect_chains '9:n[2,)'
}

register_after_register() {
	race "SELECT zipper_register('history', on_new_column => 'add')" \
		"SELECT zipper_register('history', on_missing_column => 'set_null')" ''
	expect admin 'SELECT on_new_column, on_missing_column FROM zipper_tables' 'add|set_null'
}

# The key is forgotten with the rest, and neither table declares one.
merge_after_unregister() {
	race "SELECT zipper_unregister('history')" "$MERGE_DAY2" 'ERROR:  55000'
	expect_chains '1:a[1,) 2:x[1,)'
}

merge_after_hand_written_update() {
	race "UPDATE history SET value = 'b' WHERE id = 1" "$MERGE_DAY2" '0|0|0|2'
	expect_chains '1:b[1,) 2:x[1,)'
}

hand_written_insert_after_merge() {
	overtake "$MERGE_DAY2" "INSERT INTO history VALUES (7, 'h', nth_day(2), '9999-12-31')"
	expect_success second
	expect_chains '1:a[1,2) 1:b[2,) 2:x[1,) 7:h[2,)'
}
