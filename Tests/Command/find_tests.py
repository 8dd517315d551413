"""Searches of directories and SQLite databases."""

import csv
import datetime
import gzip
import io
import json
import os
import plistlib
import shutil
import sqlite3
import unittest

from harness import CORPUS, CommandCase, build_shop_archive, encode_binary


class FindCase(CommandCase):
    def find_records(self, *arguments):
        return [json.loads(line) for line in self.get_text("find", "--to", "jsonl", *arguments).splitlines()]


class Directories(FindCase):
    def setUp(self):
        super().setUp()
        (self.directory / "d/e").mkdir(parents=True)
        self.write_file("d/a.plist", plistlib.dumps({"Oslo.key": [1], "count": 4711, "when": datetime.datetime(2024, 3, 15, 23)}))
        self.write_file("d/e/nested", gzip.compress(encode_binary({"shop": build_shop_archive(), "blob": b"\0\1near Oslo\0"})))
        self.write_file("d/f.json", json.dumps(["Cafe\u0301", "2024-03-16T00:00:00Z"]))
        self.write_file("d/notes.txt", "Oslo is not in a supported format")
        os.mkfifo(self.directory / "d/pipe")
        (self.directory / "d/cycle").symlink_to(".")

    def test_matches_name_file_key_path_and_value(self):
        self.assertEqual(
            self.get_text("find", "Oslo", "d").splitlines(),
            ["d/a.plist: Oslo\\.key: array (1)", "d/e/nested: shop.orders.0.by.city: Oslo", "d/e/nested: blob: near Oslo"],
        )

    def test_kinds_of_pattern(self):
        for arguments, expected in [
            (["-i", "--keys", "OSLO"], ["array (1)"]),
            (["--values", "--regex", "^(Oslo|47\\d+)$"], [4711, "Oslo"]),
            (["471"], [4711]),
            (["-i", "CAF\u00c9"], ["Cafe\u0301"]),
            (["example.com/a/b"], ["https://example.com/a/b"]),
            (["--date", "2024-03-01..2024-03-15"], ["2024-03-15T23:00:00Z"]),
            (["--date", "2024"], ["2024-03-15T23:00:00Z", "2024-03-16T00:00:00Z"]),
            (["--date", "..2001-01"], ["2001-01-02T00:00:00Z"]),
        ]:
            self.assertEqual([record["value"] for record in self.find_records(*arguments, "d")], expected, arguments)

    def test_exit_statuses(self):
        self.assert_fails("^$", "find", "absent", "d")
        self.assert_fails("invalid PATTERN", "find", "--regex", "(", "d", status=2)
        self.assertIn(b"missing: cannot read", self.run_carob("find", "Oslo", "d", "missing", status=1).stderr)

    def test_unreadable_files_are_counted(self):
        self.write_file("d/0", encode_binary(["Oslo"])[:-4])
        result = self.run_carob("find", "Oslo", "d")
        self.assertEqual(len(result.stdout.splitlines()), 3)
        self.assertRegex(result.stderr.decode(), "^d/0: .*\ncarob: 3 matches; 3 files searched, 1 unreadable, 1 in other formats\n$")

    def test_output_is_ordered_by_file_name(self):
        names = [f"d/e/{index:03}" for index in range(200)]
        for name in names:
            self.write_file(name, '["marker"]')
        self.assertEqual([record["file"] for record in self.find_records("marker", "d")], names)

    def test_csv_cells_are_not_formulas(self):
        self.write_file("=a", json.dumps({"@k": '=SUM(1,"x")', "k": "x,\ny"}))
        self.get_output("find", "x", "=a", "--to", "csv", "-o", "out")
        rows = csv.DictReader(io.StringIO((self.directory / "out").read_bytes().decode(), newline=""))
        self.assertEqual(
            [(row["file"], row["keyPath"], row["value"]) for row in rows], [("'=a", "\\@k", "'=SUM(1,\"x\")"), ("'=a", "k", "x,\ny")]
        )

    def test_bookmarks_in_archives_are_searched(self):
        if not CORPUS.is_dir():
            self.skipTest("the corpus is not installed")
        records = self.find_records("--regex", r"^/.*\.app/?$", *CORPUS.glob("*/fq--recentapps.sfl2"))
        self.assertTrue(all(record["keyPath"].endswith(".path") for record in records))


class Databases(FindCase):
    def test_rows_are_found_and_no_file_changes(self):
        directory = self.directory / "a?b%20"
        directory.mkdir()
        connection = sqlite3.connect(self.directory / "source", isolation_level=None)
        self.addCleanup(connection.close)
        connection.executescript(
            """PRAGMA journal_mode = WAL;
            CREATE TABLE "my ""rows"" " (rowid, body);
            CREATE TABLE keyed (name TEXT PRIMARY KEY, note) WITHOUT ROWID;
            INSERT INTO keyed VALUES ('k', 'in Lima');
            PRAGMA wal_checkpoint(TRUNCATE);"""
        )
        shutil.copy(self.directory / "source", directory / "closed")
        connection.execute('INSERT INTO "my ""rows"" " VALUES (9, ?)', [build_shop_archive()])
        for suffix in ("", "-wal"):
            shutil.copy(self.directory / f"source{suffix}", directory / f"logged{suffix}")

        def read_state():
            return directory.stat().st_mtime_ns, {path: (path.read_bytes(), path.stat().st_ctime_ns) for path in directory.iterdir()}

        old_state = read_state()
        self.assertEqual(
            [tuple(record.values()) for record in self.find_records("Lima", directory.name)],
            [
                ("a?b%20/closed", "keyed", "note", "'k'", "", "in Lima"),
                ("a?b%20/logged", 'my "rows" ', "body", 1, "orders.1.by.city", "Lima"),
                ("a?b%20/logged", "keyed", "note", "'k'", "", "in Lima"),
            ],
        )
        self.assertEqual(read_state(), old_state)
        self.assertIn('source: my "rows" .body, row 1: name: Corner', self.get_text("find", "Corner", "source"))

    def test_a_corrupt_database_is_unreadable(self):
        self.write_file("a", b"SQLite format 3\0" + bytes(range(256)) * 8)
        self.assert_fails("a: cannot read the database", "find", "x", ".")


if __name__ == "__main__":
    unittest.main()
