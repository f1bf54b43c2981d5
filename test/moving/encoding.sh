# shellcheck shell=bash
# A dump that is restored in another encoding.

# shellcheck source=test/moving/stage.sh
source "$(dirname "${BASH_SOURCE[0]}")/stage.sh"

# If the events' hashes changed, the replay would count as new and undo the correction.
events_are_known_in_another_encoding() {
	createdb --template=template0 --encoding=LATIN1 latin
	createdb --template=template0 --encoding=UTF8 unicode
	PGCLIENTENCODING=UTF8 psql -Xq -v ON_ERROR_STOP=1 latin >/dev/null <<-'SQL'
		CREATE EXTENSION zipper;
		CREATE TYPE mood AS ENUM ('gênée');
		CREATE TABLE names (id integer, name text, aliases varchar[], mood mood, details jsonb, dt date);
		INSERT INTO names VALUES (1, 'René', '{Zoë}', 'gênée', '{"é": ["ü", 1], "ab": {"ß": null}}', '2020-01-01'),
		                         (2, 'Noël', NULL, NULL, '"ç"', '2020-01-01');
		SELECT zipper_create('named', 'names', key => 'id', date_column => 'dt');
		SELECT zipper_apply('named', 'names');
		CREATE TABLE mended AS SELECT id, text 'mended' AS name, aliases, mood, details FROM names;
		SELECT zipper_correct('named', 'mended', '2020-01-01');
	SQL
	pg_dump latin | psql -Xq -v ON_ERROR_STOP=1 unicode >/dev/null
	expect_equal 'the replay' "$(psql -XAt unicode -c "SELECT unchanged FROM zipper_apply('named', 'names')")" 2
	expect_equal 'the names' "$(psql -XAt unicode -c "SELECT string_agg(name, ' ') FROM named")" 'mended mended'
	dropdb latin
	dropdb unicode
}
