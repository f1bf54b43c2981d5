# shellcheck shell=bash
# The extension goes, and comes back.

# shellcheck source=test/moving/stage.sh
source "$(dirname "${BASH_SOURCE[0]}")/stage.sh"

drop_extension() {
	local rows='SELECT * FROM history ORDER BY id, start_date; TABLE "客户 history" ORDER BY 1, 4' before
	create_histories
	ask admin "$rows"
	before=$answer

	# The view of feed.sql reads zipper_loads; nothing that zipper made may hold the drop up.
	run admin 'DROP VIEW verdict; DROP EXTENSION zipper'
	expect admin "$rows" "$before"
	expect admin "SELECT \"Name's\" FROM \"客户 history_as_of\"('2019-06-01')" old
	expect admin "SELECT value FROM eventful_at('2020-01-01 12:00') WHERE id = 1" a
	expect admin "SELECT count(*) FROM pg_namespace WHERE nspname ~ 'zipper'" 0

	run admin 'CREATE EXTENSION zipper SCHEMA public'
	expect keeper "$(merge_of 4)" 'ERROR:  55000'
	expect_adoption keeper
}
