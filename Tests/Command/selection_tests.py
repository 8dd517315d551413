"""Wildcards, predicates, typed output, missing containers, suggestions and the spacing of string catalogs."""

import datetime
import json
import plistlib
import subprocess
import unittest

from harness import CAROB, CORPUS, ArchiveBuilder, CommandCase, build_shop_archive, encode_binary

TARGETS = {"a": {"kind": "app", "settings": {"v": 1}}, "b.c": {"kind": "test", "settings": {}}, "d": {"kind": "app"}, "e": "text"}


class Wildcards(CommandCase):
    def run_json(self, value, subcommand, *arguments):
        return json.loads(self.get_output(subcommand, "-", *arguments, input=json.dumps(value)))

    def test_queries(self):
        for arguments, expected in [
            (["*.kind"], ["app", "test", "app"]),
            (["*.settings.*"], [1]),
            (["*.settings.@count", "--where", "kind == 'test'"], [0]),
            ([".", "--where", "kind == 'test'"], {"b.c": TARGETS["b.c"]}),
            (["settings.v", "--where", "kind == 'app'"], [1]),
            (["@count", "--where", "kind == 'app'"], 2),
        ]:
            self.assertEqual(self.run_json(TARGETS, "get", *arguments), expected, arguments)

    def test_collected_keys_match_an_unrestricted_conversion(self):
        """A query converts only the entries that its path reads, unless it has a predicate."""
        rows = [
            {"n": 1, "self": 2, "inner": {"n": 10, "tags": ["a", "b"], "0": "zero"}, "long key with spaces": 0.5},
            {"n": 2, "inner": {"tags": [], "n": 20}},
            {"other": 3, "inner": {}},
            [{"n": 4, "inner": {"n": 40, "tags": ["c"]}}, [{"n": 5}]],
        ]
        shared = {"n": 7, "inner": {"n": 70, "tags": ["d"]}}
        self.write_file("tree", json.dumps(rows[:3]))
        self.write_file("nested", json.dumps(rows))
        self.write_file("shared", encode_binary([shared, *rows[:3], shared, {"inner": shared["inner"]}]))
        for name, paths in [
            ("tree", ["inner.tags.0", "self", "long key with spaces", "@sum.n", "@firstObject.@allKeys", "@sum.inner"]),
            ("nested", ["inner.n", "@sum.inner.tags.@count"]),
            ("shared", ["inner", "@unionOfArrays.inner.tags"]),
        ]:
            for path in paths:
                actual, expected = (
                    subprocess.run([CAROB, "get", name, path, *options], cwd=self.directory, capture_output=True)
                    for options in ([], ["--where", "TRUEPREDICATE"])
                )
                self.assertEqual((actual.stdout, actual.stderr), (expected.stdout, expected.stderr), (name, path))
        self.assertEqual(self.get_text("get", "shared", "@sum.inner.n"), "240\n")

    def test_edits(self):
        app = ["--where", "kind == 'app'"]
        for arguments, changes in [
            (["set", "*.settings.v", "2"], {"a": {"kind": "app", "settings": {"v": 2}}, "b.c": {"kind": "test", "settings": {"v": "2"}}}),
            (["set", "*.settings.v", "2", "--existing"], {"a": {"kind": "app", "settings": {"v": 2}}}),
            (["set", "*.x.y", "z", "--parents", *app], {key: TARGETS[key] | {"x": {"y": "z"}} for key in "ad"}),
            (["remove", "*.settings"], {"a": {"kind": "app"}, "b.c": {"kind": "test"}}),
        ]:
            self.assertEqual(self.run_json(TARGETS, *arguments), TARGETS | changes, arguments)
        self.assertEqual(list(self.run_json(TARGETS, "remove", ".", *app)), ["b.c", "e"])
        self.assertEqual(self.run_json([1, 5, 6, 2, 7], "remove", "*", "--where", "SELF > 4"), [1, 2])
        self.assertEqual(self.run_json({"": 1, "a": 2}, "set", "*", "0", "--existing"), {"": 0, "a": 0})

    def test_an_edit_that_selects_nothing_fails(self):
        self.write_file("a", json.dumps(TARGETS))
        self.assert_fails("'setings'; did you mean 'settings'", "set", "a", "*.setings.v", "2")
        self.assert_fails("no value matches", "remove", "a", "*", "--where", "kind == 'none'")

    def test_an_asterisk_remains_a_key(self):
        value = {"hosts": {"*": 1, "b": 2}, "rows": [{"*": 3, "c": 4}]}
        self.assertEqual(self.run_json(value, "get", "hosts.*"), 1)
        self.assertEqual(self.run_json(value, "get", "rows.*"), [3])
        self.assertEqual(self.run_json(value, "remove", "hosts.*")["hosts"], {"b": 2})
        result = self.run_carob("set", "-", "*", "x", input='{"a": "b"}')
        self.assertEqual(json.loads(result.stdout), {"a": "b", "*": "x"})
        self.assertIn(b"--existing", result.stderr)

    def test_a_shared_array_is_edited_once(self):
        builder = ArchiveBuilder()
        shared = builder.add_array(builder.add("x"), builder.add("y"))
        archive = builder.to_bytes(builder.add_dictionary(a=shared, b=shared))
        edited = self.get_output("remove", "-", "*.0", input=archive)
        self.assertEqual(json.loads(self.get_output("get", "-", "*.*", input=edited)), ["y", "y"])

    def test_a_predicate_selects_objects_in_nested_data(self):
        content = encode_binary({"shop": build_shop_archive()})
        edited = self.get_output("set", "-", "shop.orders.*.total", "0", "--where", "by.city == 'Oslo'", input=content)
        self.assertEqual(json.loads(self.get_output("get", "-", "shop.orders.total", input=edited)), [0, 20.5, 0])

    def test_one_command_sets_every_build_configuration(self):
        source = next(CORPUS.glob("*/idb--Fixtures_project.pbxproj"), None)
        if not source:
            self.skipTest("the corpus is not installed")
        old_lines = source.read_text().splitlines()
        new_lines = self.get_text("set", source, "objects.*.buildSettings.CURRENT_PROJECT_VERSION", "42", "-o", "-").splitlines()
        self.assertEqual(
            [line.strip() for line in new_lines if "CURRENT_PROJECT_VERSION" in line],
            ["CURRENT_PROJECT_VERSION = 42;"] * sum("isa = XCBuildConfiguration;" in line for line in old_lines),
        )
        self.assertEqual(*([line for line in lines if "CURRENT_PROJECT_VERSION" not in line] for lines in (old_lines, new_lines)))


class Options(CommandCase):
    def test_get_preserves_types_and_writes_bytes(self):
        value = {"date": datetime.datetime(2020, 1, 2), "real": 1.0, "archive": build_shop_archive()}
        self.write_file("a", encode_binary({"inner": value}))
        self.assertEqual(repr(plistlib.loads(self.get_output("get", "a", "inner", "--to", "xml"))), repr(value))
        self.assertEqual(self.get_output("get", "a", "inner.archive", "--to", "raw"), value["archive"])
        since = self.get_output("get", "a", "inner.archive.since", "--to", "binary")
        self.assertEqual(plistlib.loads(since), datetime.datetime(2001, 1, 2))
        self.assert_fails("found a container", "get", "a", "inner", "--to", "raw")

    def test_set_creates_containers_and_the_file(self):
        self.get_output("set", "--parents", "new.plist", "types.0.schemes.0", "a")
        self.get_output("set", "--parents", "new.plist", "types[1].on", "true", "--type", "bool")
        self.assertEqual(plistlib.loads((self.directory / "new.plist").read_bytes()), {"types": [{"schemes": ["a"]}, {"on": True}]})
        self.assert_fails("index 2", "set", "--parents", "other.json", "a[2]", "x")

    def test_mistyped_names_get_a_suggestion(self):
        self.write_file("a", '{"CFBundleVersion": "1"}')
        self.assert_fails("did you mean 'CFBundleVersion'", "set", "a", "CFBundleVerison", "2", "--existing")
        self.assert_fails("did you mean 'CFBundleVersion'", "get", "a", "cfbundleVersion")
        self.assert_fails("did you mean 'print'", "pirnt", "a", status=2)

    def test_merge_takes_key_paths(self):
        self.write_file("other", '{"release": {"b": 2}}')
        merged = self.get_output("merge", "-", "other", "x", "--from", "release", input='{"x": {"a": 1}}')
        self.assertEqual(json.loads(merged), {"x": {"a": 1, "b": 2}})

    def test_lint_requires_a_format(self):
        self.write_file("a", encode_binary({}))
        self.assertEqual(self.get_text("lint", "--format", "binary", "a"), "a: OK\n")
        self.assert_fails("a: expected the format xml, found binary", "lint", "--format", "xml", "a")

    def test_new_entries_have_the_spacing_of_xcode(self):
        def format_catalog(strings):
            text = json.dumps({"sourceLanguage": "en", "strings": strings}, indent=2, separators=(",", " : "))
            return text.replace('"empty" : {}', '"empty" : {\n\n      }')

        entry = {"unit": {"value": 'a": b'}, "empty": {}}
        for strings in ({}, {"Old": {"comment": "x"}}):
            edited = self.get_text("set", "-", "strings.New", json.dumps(entry), "--type", "dictionary", input=format_catalog(strings))
            self.assertEqual(edited, format_catalog(strings | {"New": entry}))


if __name__ == "__main__":
    unittest.main()
