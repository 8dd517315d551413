"""Key paths: keys that contain dots, subscripts, and the corrections that errors suggest."""

import json
import plistlib
import shlex
import unittest

from harness import ArchiveBuilder, CommandCase, encode_binary


class KeyPathCase(CommandCase):
    def encode_formats(self, value):
        """Returns `value` as JSON, XML, a binary property list and a keyed archive."""
        text = json.dumps(value)
        return [text.encode(), plistlib.dumps(value), encode_binary(value), self.get_output("archive", "-", input=text)]

    def edit_value(self, content, subcommand, *arguments):
        edited = self.get_output(subcommand, "-", *arguments, input=content)
        return json.loads(self.get_output("get", "-", ".", input=edited))


class DottedKeys(KeyPathCase):
    def test_existing_key_is_found_beside_its_prefix(self):
        for sibling in ("Menu", {"close": "Close"}, ["x"]):
            for content in self.encode_formats({"a": [{"menu": sibling, "menu.open": "Open"}]}):
                self.assertEqual(self.get_text("get", "-", "a.0.menu.open", input=content), "Open\n")
                self.assertEqual(
                    self.edit_value(content, "set", "a.0.menu.open", "New"), {"a": [{"menu": sibling, "menu.open": "New"}]}
                )
                self.assertEqual(self.edit_value(content, "remove", "a.0.menu.open"), {"a": [{"menu": sibling}]})
                self.assert_fails("already exists", "insert", "-", "a.0.menu.open", "x", input=content)

    def test_search_backtracks_across_levels(self):
        value = {"a": {"b": {"c": {}}}, "a.b": {"c": 0, "c.d": {"list": [1]}}}
        other = self.write_file("other", '{"k": 2}')
        for content in self.encode_formats(value):
            for arguments, expected in [
                (["insert", "a.b.c.d.list", "2", "--append"], {"list": [1, 2]}),
                (["set", "a.b.c.d.new", "x"], {"list": [1], "new": "x"}),
                (["merge", other, "--at", "a.b.c.d"], {"list": [1], "k": 2}),
            ]:
                self.assertEqual(self.edit_value(content, *arguments), value | {"a.b": {"c": 0, "c.d": expected}})

    def test_keys_with_empty_components_or_brackets(self):
        for key in ("Loading...", ".hidden", "Loading[0]", "ID[sdk=ios*]", "Loading" + ".x" * 40):
            content = json.dumps({"Loading": {}, key: "old"})
            self.assertEqual(self.edit_value(content, "set", key, "new"), {"Loading": {}, key: "new"})

    def test_keys_are_resolved_in_each_element(self):
        content = '{"rows": [{"a": 0, "a.b": 1}, {"a": 0, "a.b": 2}]}'
        self.assertEqual(json.loads(self.get_output("get", "-", "rows.a.b", input=content)), [1, 2])
        self.assertEqual(self.get_text("get", "-", "rows.@sum.a.b", input=content), "3\n")

    def test_get_and_set_agree_across_nested_archives(self):
        nested = self.get_output("archive", "-", input='{"x": "inner", "y": {}, "y.z": "inner"}')
        content = encode_binary({"saved": nested, "saved.x": "outer", "saved.w": "outer"})
        for key_path, old_value in [("saved.x", "inner"), ("saved.y.z", "inner"), ("saved.w", "outer")]:
            self.assertEqual(self.get_text("get", "-", key_path, input=content), old_value + "\n")
            edited = self.get_output("set", "-", key_path, "new", input=content)
            self.assertEqual(self.get_text("get", "-", key_path, input=edited), "new\n")

    def test_numeric_key_is_edited_by_its_text(self):
        content = self.get_output("convert", "-", "--to", "binary", input='{"$key:7": "old"}')
        self.assertEqual(plistlib.loads(self.get_output("set", "-", "7", "new", input=content)), {7: "new"})

    def test_ambiguous_cyclic_path_terminates(self):
        archive = ArchiveBuilder()
        root = archive.add_object("Node")
        archive[root].update({"a": root, "a.a": root})
        for arguments in (["get"], ["remove"]):
            self.assert_fails("no such key", *arguments, "-", "a." * 200 + "absent", input=archive.to_bytes(root))


class Subscripts(KeyPathCase):
    def test_subscript_indexes_an_array(self):
        for content in self.encode_formats({"stops": [{"minute": 5}, [[7]]]}):
            self.assertEqual(self.get_text("get", "-", "stops[0].minute", input=content), "5\n")
            self.assertEqual(self.edit_value(content, "set", "stops[1][0][0]", "8")["stops"][1], [[8]])
            self.assertEqual(self.edit_value(content, "insert", "stops[1][0][1]", "8")["stops"][1], [[7, 8]])
            self.assertEqual(self.edit_value(content, "remove", "stops[1]"), {"stops": [{"minute": 5}]})
            self.assert_fails(r"stops\[2\]: the array has 2", "set", "-", "stops[2].minute", "1", input=content)
            self.assert_fails("expected an array", "set", "-", "stops[0][0]", "1", input=content)

    def test_key_path_of_an_error_is_accepted(self):
        content = '[{"a.b": [true]}]'
        message = self.run_carob("convert", "-", "--to", "openstep", input=content, status=1).stderr.decode()
        self.assertEqual(self.get_text("get", "-", message.split(": ")[1], input=content), "true\n")


class Hints(KeyPathCase):
    def get_suggestions(self, content, subcommand, *arguments):
        message = self.run_carob(subcommand, "-", *arguments, input=content, status=1).stderr.decode()
        return [shlex.split(clause.split("write ")[1])[0] for clause in message.split("; ") if "write " in clause]

    def test_other_tools_syntax_is_translated(self):
        content = '{"Version": "1", "Types": [{"a.b": "x"}]}'
        for key_path, expected in [
            (":Version", "Version"),
            (":New", "New"),
            (":Types:0:a.b", r"Types.0.a\.b"),
            ("Types:0", "Types.0"),
            ("/Version", "Version"),
            ("/Types/0", "Types.0"),
            (".Version", "Version"),
            ("$.Version", "Version"),
            ('["Version"]', "Version"),
        ]:
            for arguments in (["set", key_path, "42"], ["insert", key_path, "42"], ["get", key_path], ["remove", key_path]):
                self.assertEqual(self.get_suggestions(content, *arguments)[0], expected, arguments)

    def test_ordinary_keys_may_contain_colons_and_slashes(self):
        for arguments, key in [
            (["Name:"], "Name:"),
            (["text/html"], "text/html"),
            (["/usr"], "/usr"),
            ([r"\:Name"], ":Name"),
            (["-k", ":Name"], ":Name"),
        ]:
            self.assertEqual(self.edit_value('{"Name": "x"}', "set", *arguments, "1"), {"Name": "x", key: "1"})

    def test_suggested_path_adds_the_key_at_its_depth(self):
        for key in ("com.apple.developer.foo", "flag.on", "list.all", "It's done.", "row[0]"):
            for content in self.encode_formats({"Entitlements": {"flag": True, "list": []}}):
                (key_path,) = self.get_suggestions(content, "set", "Entitlements." + key, "x")
                self.assertEqual(
                    self.edit_value(content, "set", key_path, "x"), {"Entitlements": {"flag": True, "list": [], key: "x"}}
                )

    def test_suggested_path_includes_the_path_to_a_nested_archive(self):
        content = encode_binary({"saved": self.get_output("archive", "-", input="{}")})
        self.assertEqual(self.get_suggestions(content, "set", "saved.a.b", "x"), [r"saved.a\.b"])


if __name__ == "__main__":
    unittest.main()
