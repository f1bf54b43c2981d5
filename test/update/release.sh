# shellcheck shell=bash
# Builds the released version, and has it fill some databases.

# shellcheck source=test/scenario/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../scenario/lib.sh"

RELEASE_COMMIT=3b4d768
release=$ZIPPER_BUILD_DIR/release-1.0.0

has_release() {
	[[ -d $release ]] || git -C "$ZIPPER_ROOT" cat-file -e "$RELEASE_COMMIT:zipper.control" 2>/dev/null
}

unpack_release() {
	local unpacked
	unpacked=$(mktemp -d "$release.XXXXXX")
	git -C "$ZIPPER_ROOT" archive "$RELEASE_COMMIT" | tar -x -C "$unpacked"
	mv "$unpacked" "$release"
}

# install_from FOLDER [MAKE_ARGUMENT...]: into the server's private installation
install_from() {
	ZIPPER_ROOT=$1 quietly zipper_make "$PG_CONFIG" DESTDIR="$(installation_dir "$PG_CONFIG")" install "${@:2}"
}

# with_release COMMAND: the present version is put back, whatever happens.
with_release() {
	local status=0
	[[ -d $release ]] || unpack_release
	# Without optimization it builds in a third of the time.
	install_from "$release" COPT=-O0
	(
		trap disconnect_all EXIT
		"$@"
	) &
	wait $! || status=$?
	install_from "$ZIPPER_ROOT"
	return "$status"
}

fill_old_databases() {
	psql -X -q -c 'CREATE ROLE analyst; CREATE ROLE keeper LOGIN' -c 'CREATE DATABASE released' \
		-c 'CREATE DATABASE bare'
	psql -X -q --dbname=bare -c 'CREATE SCHEMA "Zip"; CREATE EXTENSION zipper SCHEMA "Zip"'
	psql -X -q -c 'CREATE DATABASE timed'
	psql -X -q --dbname=timed --output=/dev/null <<-'SQL'
		CREATE EXTENSION zipper;
		CREATE TABLE history (id integer, value text, start_date timestamp, end_date timestamp);
		INSERT INTO history VALUES (1, 'a', '2020-01-01 09:00', '2020-01-02 14:00'), (1, 'b', '2020-01-02 14:00', NULL);
		SELECT zipper_register('history', key => 'id');
	SQL

	psql -X -q -c 'CREATE DATABASE rerun'
	psql -X -q --dbname=rerun --output=/dev/null <<-'SQL'
		CREATE EXTENSION zipper;
		CREATE TABLE source AS SELECT id, text 'a' AS value FROM generate_series(1, 3) id;
		SELECT zipper_create('history', 'source', key => 'id');
		SELECT zipper_merge('history', 'source', '2020-01-01');
		CREATE TABLE backup AS TABLE history;
		UPDATE source SET value = 'b';
		SELECT zipper_merge('history', 'source', '2020-01-02');
		UPDATE source SET value = 'c' WHERE id = 1;
		SELECT zipper_merge('history', 'source', '2020-01-02');
	SQL

	psql -X -q -c 'CREATE DATABASE locked'
	psql -X -q --dbname=locked <<-'SQL'
		CREATE SCHEMA "Zip";
		CREATE EXTENSION zipper SCHEMA "Zip";
		REVOKE ALL ON ALL ROUTINES IN SCHEMA "Zip", zipper_internal FROM PUBLIC;
		GRANT EXECUTE ON ALL ROUTINES IN SCHEMA "Zip" TO keeper;
	SQL
	pg_dump --dbname=locked --no-sync --file="$scratch/locked.sql"

	connect admin --dbname=released
	connect keeper --dbname=released --username=keeper
	run admin 'CREATE EXTENSION zipper SCHEMA public; CREATE SCHEMA work; ALTER SCHEMA work OWNER TO keeper'
	expect admin "SELECT extversion FROM pg_extension WHERE extname = 'zipper'" 1.0.0
	run_file admin scenario/tools.sql
	create_feed 5 30 keeper
	run_file keeper update/histories.sql
	run admin 'REVOKE ALL ON zipper_loads FROM PUBLIC;
	           GRANT SELECT ON zipper_loads TO keeper WITH GRANT OPTION;
	           GRANT SELECT (history, date) ON zipper_loads TO analyst;
	           REVOKE INSERT ON zipper_internal.log FROM PUBLIC;
	           REVOKE ALL ON FUNCTION zipper_unregister FROM PUBLIC;
	           GRANT EXECUTE ON FUNCTION zipper_unregister TO keeper;
	           REVOKE ALL ON FUNCTION zipper_merge FROM PUBLIC;
	           GRANT EXECUTE ON FUNCTION zipper_merge TO keeper WITH GRANT OPTION'

	ask keeper "BEGIN; SELECT * FROM zipper_merge('purged', 'feed', nth_day(3)); ROLLBACK"
	echo "$answer" >"$scratch/rerun"
	pg_dump --dbname=released --no-sync --file="$scratch/released.sql"
	run_file keeper update/contents.sql
	echo "$answer" >"$scratch/contents"
}
