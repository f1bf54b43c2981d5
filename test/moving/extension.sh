# shellcheck shell=bash
# The extension goes, or its script and its library come from different versions.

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
	expect admin "SELECT count(*) FROM pg_namespace WHERE nspname ~ 'zipper'" 0

	run admin 'CREATE EXTENSION zipper SCHEMA public'
	expect_adoption keeper
}

# The old version is this one's script under another number, in the server's private installation.
version_mismatch() {
	local folder version call
	folder=$(installation_dir "$PG_CONFIG")$("$PG_CONFIG" --sharedir)/extension
	ask admin "SELECT extversion FROM pg_extension WHERE extname = 'zipper'"
	version=$answer
	install -m 644 "$folder/zipper--$version.sql" "$folder/zipper--0.0.1.sql"
	install -m 644 /dev/null "$folder/zipper--0.0.1--$version.sql"

	create_empty_database
	connect old --dbname=copy
	run old "CREATE EXTENSION zipper SCHEMA public VERSION '0.0.1';
	         CREATE TABLE source (id integer PRIMARY KEY, value text);
	         INSERT INTO source VALUES (1, 'a');
	         CREATE TABLE history (LIKE source, start_date date, end_date date)"
	for call in "SELECT zipper_merge('history', 'source', '2020-01-01')" \
		"SELECT zipper_diff('history', 'source', '2020-01-01')" \
		"SELECT zipper_create('another', 'source')" \
		"SELECT zipper_register('history', key => 'id')"; do
		expect old "$call" 'ERROR:  55000'
		expect old "SELECT :'LAST_ERROR_MESSAGE' ~ 'version|0\\.0\\.1'" t
	done

	# The event triggers run the same library, and must not stand in the way of other work.
	run old 'CREATE TABLE other (id integer); ALTER TABLE other ADD value text; DROP TABLE other'
	run old 'ALTER EXTENSION zipper UPDATE'
	expect old "SELECT * FROM zipper_merge('history', 'source', '2020-01-01')" '1|0|0|0'
	rm "$folder"/zipper--0.0.1*.sql
}
