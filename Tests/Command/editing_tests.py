"""set, insert, remove and merge."""

import gzip
import json
import plistlib
import unittest
from concurrent.futures import ThreadPoolExecutor

from harness import ArchiveBuilder, CommandCase, build_shop_archive, encode_binary

XML = (
    '<?xml version="1.0"?>\r\n<plist>\r\n<dict>\r\n  <!-- kept -->\r\n  <key>z</key><integer>7</integer>\r\n'
    "  <key>a</key>  <string>1.0</string>\r\n</dict>\r\n</plist>"
)


class PropertyLists(CommandCase):
    def test_set_changes_only_the_value_bytes(self):
        for text, encoding in [
            (XML, "utf-8"),
            ('/* kept */\n"z" = "7"; // too\n', "utf-16"),
            ('{ "z" : 7,\n\t"a":1.50 }', "utf-8"),
        ]:
            file = self.write_file("a", text.encode(encoding))
            self.get_output("set", file, "z", "89")
            self.assertEqual(file.read_bytes(), text.replace("7", "89").encode(encoding))

    def test_set_preserves_format_order_mode_and_links(self):
        file = self.write_file("a", gzip.compress(encode_binary({"z": 1, "a": 2})))
        file.chmod(0o600)
        (self.directory / "link").symlink_to("a")
        self.get_output("set", "link", "z", "-5")
        content = gzip.decompress(file.read_bytes())
        self.assertEqual(list(plistlib.loads(content, fmt=plistlib.FMT_BINARY).items()), [("z", -5), ("a", 2)])
        self.assertEqual(file.stat().st_mode & 0o777, 0o600)

    def test_set_preserves_the_type_by_default(self):
        file = self.write_file("a", XML)
        self.assert_fails("a: z: .*integer", "set", file, "z", "many")
        self.get_output("set", file, "a", "1.10")
        self.get_output("set", file, "new", "3")
        self.get_output("set", file, "z", "true", "--type", "bool")
        self.assertEqual(repr(plistlib.loads(file.read_bytes())), repr({"z": True, "a": "1.10", "new": "3"}))

    def test_real_replaces_a_json_integer(self):
        self.assertEqual(self.get_text("set", "-", "0", "1.5", input="[1]"), "[1.5]")
        self.assert_fails("integer", "set", "-", "z", "1.5", input=XML)

    def test_escapes_select_any_key_and_are_not_stored(self):
        file = self.write_file("a", encode_binary({}))
        self.get_output("set", file, "com\\.example\\.flag", "1")
        self.get_output("set", file, "com.example.flag", "2")
        self.get_output("set", file, "--literal", "a.b\\c", "")
        self.get_output("set", file, "--", "-x", "--y")
        self.assertEqual(plistlib.loads(file.read_bytes()), {"com.example.flag": "2", "a.b\\c": "", "-x": "--y"})
        self.assertEqual(self.get_text("get", file, "--", "-x"), "--y\n")

    def test_values_are_not_parsed_as_subcommands_or_lists(self):
        for value in ("print", "[a,b]", "{}", "%%"):
            self.assertEqual(json.loads(self.get_output("set", "-", "get", value, input="{}")), {"get": value})

    def test_insert_remove_and_merge(self):
        file = self.write_file("a", '{"list": [1], "d": {"x": 1, "y": 2}, "old": 0}')
        self.get_output("insert", file, "list.0", "0")
        self.get_output("insert", file, "list", "2", "--append")
        self.get_output("remove", file, "old")
        self.get_output("merge", file, "-", input=encode_binary({"d": {"y": 3}, "e": 4}))
        self.get_output("merge", file, "-", "--at", "d", input='{"z": 5}')
        self.assertEqual(json.loads(file.read_bytes()), {"list": [0, 1, 2], "d": {"x": 1, "y": 3, "z": 5}, "e": 4})
        self.assert_fails("a: e", "insert", file, "e", "1")
        self.assert_fails("old", "remove", file, "old")
        self.assert_fails("absent", "set", file, "absent.key", "1")
        self.assert_fails("^absent: ", "set", "absent", "key", "1")

    def test_output_option_leaves_the_input_unchanged(self):
        file = self.write_file("a", XML)
        self.assertEqual(self.get_text("set", file, "z", "8", "-o", "-"), XML.replace("7", "8"))
        self.assertEqual(file.read_bytes(), XML.encode())

    def test_concurrent_edits_are_all_stored(self):
        file = self.write_file("a", "{}")
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(lambda key: self.get_output("set", "a", key, "1"), "abcdefghijklmnop"))
        self.assertEqual(sorted(json.loads(file.read_bytes())), list("abcdefghijklmnop"))


class Archives(CommandCase):
    def diff_after_edit(self, original, *arguments):
        file = self.write_file("edited", original)
        self.get_output(arguments[0], file, *arguments[1:])
        return self.get_text("diff", "-", file, input=original, status=1).splitlines()

    def test_fields_keep_their_types(self):
        for path, text, expected in [
            ("orders.1.total", "7", "7.0"),
            ("rating", "4", "4"),
            ("open", "no", "false"),
            ("orders.1.by.city", "5", '"5"'),
            ("since", "2020-01-01", "2020-01-01T00:00:00Z"),
            ("site", "https://example.org/", "URL(https://example.org/)"),
        ]:
            self.assertEqual(self.diff_after_edit(build_shop_archive(), "set", path, text)[1:], [f"+ {path}: {expected}"])
        self.assert_fails("Customer", "set", "edited", "orders.0.by", "x")

    def test_insert_remove_and_merge(self):
        self.assertEqual(self.diff_after_edit(build_shop_archive(), "insert", "motto", "Hi"), ['+ motto: "Hi"'])
        self.assertEqual(
            self.diff_after_edit(build_shop_archive(), "insert", "orders", "1", "--append", "--type", "integer"),
            ["+ orders.3: 1"],
        )
        self.assertEqual(self.diff_after_edit(build_shop_archive(), "remove", "orders.1"), ["- orders.1: Order"])
        other = self.write_file("other", '{"by": {"city": "Rome"}}')
        self.assertEqual(
            self.diff_after_edit(build_shop_archive(), "merge", other, "--at", "orders.1")[1:], ['+ orders.1.by.city: "Rome"']
        )

    def test_merge_recurses_and_preserves_storage(self):
        builder = ArchiveBuilder()
        draft = builder.add_object("NSMutableString", NS_string="x")
        root = builder.add_object(
            "A",
            table=builder.add_dictionary(draft=draft, kept=builder.add(1), inner=builder.add_object("B", n=1)),
            inline={"x": 1, "y": {}},
        )
        builder[root]["me"] = root
        other = self.write_file(
            "other",
            json.dumps(
                {
                    "table": {"draft": "y", "inner": {"n": 2}, "a.b": {"c": None}},
                    "me": {"me": {"late": 3}},
                    "inline": {"y": {"z": 4}},
                    "early": 5,
                }
            ),
        )
        self.assertEqual(
            self.diff_after_edit(builder.to_bytes(root), "merge", other),
            [
                "+ inline.y.z: 4",
                '- table.draft: "x"',
                '+ table.draft: "y"',
                "- table.inner.n: 1",
                "+ table.inner.n: 2",
                "+ table.a\\.b: NSDictionary (1)",
                "+ early: 5",
                "+ late: 3",
            ],
        )
        self.assertIn("NSMutableString", self.get_text("unarchive", "edited"))
        self.assertEqual(
            self.diff_after_edit(builder.to_bytes(root), "merge", self.write_file("z", '{"z": 6}'), "--at", "inline.y"),
            ["+ inline.y.z: 6"],
        )
        self.assert_fails("table.kept: expected a dictionary", "merge", "edited", "z", "--at", "table.kept")
        self.assert_fails("class", "merge", "edited", self.write_file("class", '{"$class": "C"}'))

    def test_cyclic_merge_terminates(self):
        builder = ArchiveBuilder()
        root = builder.add_object("NSMutableDictionary", NS_keys=[builder.add("me")])
        builder[root]["NS.objects"] = [root]
        self.get_output("merge", self.write_file("a", builder.to_bytes(root)), "a")
        self.assertEqual(self.get_text("diff", "a", "-", input=builder.to_bytes(root)), "")

    def test_edit_removes_only_newly_unreachable_records(self):
        builder = ArchiveBuilder()
        root = builder.add_object(
            "A", old=builder.add_object("B", secret=builder.add("hidden")), kept=builder.add_array(builder.add("x"))
        )
        builder.add("unreachable before")
        edited = self.get_output("remove", "-", "old", input=builder.to_bytes(root))
        self.assertEqual((b"hidden" in edited, b"unreachable before" in edited), (False, True))
        self.assertEqual(json.loads(self.get_output("get", "-", ".", input=edited)), {"$class": "A", "kept": ["x"]})

    def test_path_into_a_scalar_is_rejected(self):
        builder = ArchiveBuilder()
        self.write_file(
            "a",
            builder.to_bytes(
                builder.add_object(
                    "A",
                    path=builder.add_object("NSIndexPath", NSIndexPathLength=1, NSIndexPathValue=4),
                    when=builder.add_object("NSDate", NS_time=1.0),
                )
            ),
        )
        self.assertEqual(self.get_text("get", "a", "path.0"), "4\n")
        self.assert_fails("a: path: .*different shape", "set", "a", "path.0", "5")
        self.assert_fails("a: when: .*no keys", "set", "a", "when.year", "5")

    def test_nested_archive_is_edited_in_place(self):
        outer = ArchiveBuilder()
        for file in (
            plistlib.dumps({"saved": build_shop_archive()}),
            outer.to_bytes(outer.add_object("Box", saved=outer.add(build_shop_archive()))),
        ):
            self.assertEqual(
                self.diff_after_edit(file, "set", "saved.name", "New"), ['- saved.name: "Corner"', '+ saved.name: "New"']
            )

    def test_set_changes_only_the_value_bytes_in_xml(self):
        xml = self.get_text("convert", "-", "--to", "xml", input=build_shop_archive()).replace("<dict>", "<dict><!-- kept -->")
        for path, old, new in [("name", "Corner", "Centre"), ("orders.1.total", "20.5", "21.5"), ("since", "86400", "172800")]:
            value = "2001-01-03" if path == "since" else new
            self.assertEqual(self.get_text("set", "-", path, value, input=xml), xml.replace(old, new, 1))


if __name__ == "__main__":
    unittest.main()
