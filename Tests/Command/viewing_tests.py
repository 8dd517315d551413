"""print, get, diff, lint and graph."""

import json
import plistlib
import shutil
import subprocess
import unittest
from xml.etree import ElementTree

from harness import ArchiveBuilder, CommandCase, build_chain_archive, build_shop_archive, encode_binary


def build_archive(make_root):
    builder = ArchiveBuilder()
    return builder.to_bytes(make_root(builder))


class Print(CommandCase):
    def test_tree_is_sorted_typed_and_escaped(self):
        self.assertEqual(
            self.get_text("print", "-", input=encode_binary({"z": [1, 1.0, True, b"\n"], "a\x1b": 'x\n"\u202e\x9b'})),
            'dictionary (2)\n  a\\u001b: "x\\n\\"\\u202e\\u009b"\n'
            "  z: array (4)\n    0: 1\n    1: 1.0\n    2: true\n    3: <0a>\n",
        )

    def test_output_is_stable_and_complete(self):
        value = {"data": bytes(range(256)) * 16, "a": 1}
        file = self.write_file("a", encode_binary(value))
        tree = self.get_text("print", file)
        self.assertIn(value["data"].hex(), tree)
        self.assertEqual(tree, self.get_text("print", "-", input=plistlib.dumps(value)))
        self.get_output("lint", file)
        self.assertEqual(file.read_bytes(), encode_binary(value))

    def test_archives_are_resolved_unless_raw(self):
        tree = self.get_text("print", "-", input=encode_binary({"saved": build_shop_archive()}))
        self.assertIn("  saved: Shop\n", tree)
        self.assertIn("shop: -> saved\n", tree)
        self.assertIn("$objects: array", self.get_text("print", "--raw", "-", input=build_shop_archive()))

    def test_print_continues_after_an_invalid_file(self):
        self.write_file("good", "[1]")
        result = self.run_carob("print", "absent", "good", status=1)
        self.assertEqual(result.stdout, b"==> good <==\narray (1)\n  0: 1\n")
        self.assertTrue(result.stderr.startswith(b"absent: "))


class Get(CommandCase):
    def query_shop(self, *arguments):
        return self.get_text("get", "-", *arguments, input=build_shop_archive())

    def test_queries_traverse_archives(self):
        self.assertEqual(self.query_shop("orders.1.by.city"), "Lima\n")
        self.assertEqual(self.query_shop("orders.0.shop.orders.2.by.$class"), "Customer\n")
        self.assertEqual(self.query_shop("orders.@sum.total"), "60.5\n")
        self.assertEqual(self.query_shop("orders.@avg.total", "--where", 'by.city == "Oslo"'), "20\n")
        self.assertEqual(json.loads(self.query_shop("orders.by.name", "--where", "total > 15")), ["Bo", "Ada"])
        self.assertEqual(json.loads(self.query_shop("orders.1.by")), {"$class": "Customer", "city": "Lima", "name": "Bo"})
        self.assertEqual(
            self.get_text("get", "-", "saved.name", input=encode_binary({"saved": build_shop_archive()})), "Corner\n"
        )

    def test_nested_key_takes_precedence_over_dotted_key(self):
        file = self.write_file("a", '{"a.b": 1, "a": {"b": 2}, "c.d": {"e.f": null}, "@count": 4}')
        self.assertEqual(
            [
                self.get_text("get", file, *arguments)
                for arguments in (["a.b"], ["a\\.b"], ["-k", "a.b"], ["c.d.e.f"], ["@count"])
            ],
            ["2\n", "1\n", "1\n", "null\n", "4\n"],
        )

    def test_missing_value_is_an_error(self):
        self.write_file("shop", build_shop_archive())
        self.assert_fails("^absent: .*No such file", "get", "absent", "a")
        self.assert_fails("^shop: orders.0: .*'price'", "get", "shop", "orders.0.price")
        self.assert_fails("^shop: orders: .*index 3", "get", "shop", "orders.3")
        self.assert_fails("^shop: orders: .*price", "get", "shop", "orders.price")
        self.assert_fails("^shop: name", "get", "shop", "name.first")
        self.assert_fails("a: .*null", "get", "-", "a.b", input='{"a": null}')
        self.assert_fails("empty key", "get", "shop", "name.")
        self.assert_fails("expected an array", "get", "shop", "name", "--where", "a == 1")
        self.assert_fails("--where", "get", "shop", "orders", "--where", "total >", status=2)


class Diff(CommandCase):
    def get_diff_lines(self, a, b):
        return self.get_text("diff", self.write_file("a", a), self.write_file("b", b), status=1).splitlines()

    def assert_only_storage_differs(self, a, b):
        result = self.run_carob("diff", self.write_file("a", a), self.write_file("b", b))
        self.assertEqual(result.stdout, b"")
        self.assertIn(b"store them differently", result.stderr)
        self.assertEqual(self.get_text("diff", "-q", "a", "b"), "")
        self.run_carob("diff", "--raw", "a", "b", status=1)

    def test_format_and_key_order_are_ignored(self):
        self.assertEqual(
            self.get_text(
                "diff", self.write_file("a", build_shop_archive()), "-", input=self.get_output("convert", "a", "--to", "xml")
            ),
            "",
        )
        self.assertEqual(
            self.get_text("diff", self.write_file("a", encode_binary({"x": 1, "y": 2})), "-", input='{"y": 2, "x": 1}'), ""
        )

    def test_archives_that_differ_only_in_storage_get_a_note(self):
        self.assert_only_storage_differs(
            build_shop_archive(),
            self.get_output("archive", "-", input=self.get_output("unarchive", "-", input=build_shop_archive())),
        )
        inline, boxed = (
            build_archive(lambda builder: builder.add_object("A", n=1)),
            build_archive(lambda builder: builder.add_object("A", n=builder.add(1))),
        )
        self.assert_only_storage_differs(inline, boxed)
        self.assert_only_storage_differs(encode_binary({"saved": inline}), encode_binary({"saved": boxed}))
        self.assert_only_storage_differs(
            build_archive(lambda builder: builder.add_array(builder.add("x"), name="NSMutableArray")), '["x"]'
        )

    def test_mutability_and_collection_classes_are_compared(self):
        def build_collection(name, text):
            return build_archive(lambda builder: builder.add_array(builder.add_object(text, NS_string="x"), name=name))

        self.assertEqual(
            self.get_diff_lines(build_collection("NSArray", "NSMutableString"), build_collection("NSMutableArray", "NSString")),
            ["- (root): NSArray (1)", "+ (root): NSMutableArray (1)", '- 0: "x", mutable', '+ 0: "x"'],
        )
        self.assertEqual(
            self.get_diff_lines(
                build_archive(lambda builder: builder.add_array()),
                build_archive(lambda builder: builder.add_object("NSOrderedSet")),
            ),
            ["- (root): NSArray (0)", "+ (root): NSOrderedSet (0)"],
        )

    def test_numeric_key_differs_from_string_key(self):
        def build_with_key(key):
            return build_archive(
                lambda builder: builder.add_object("NSDictionary", NS_keys=[builder.add(key)], NS_objects=[builder.add(1)])
            )

        self.assertEqual(
            self.get_diff_lines(build_with_key(7), build_with_key("7")), ["- 7: 1, under a key that is not text", "+ 7: 1"]
        )

    def test_object_sharing_is_compared(self):
        one = build_archive(lambda builder: builder.add_array(*[builder.add_object("Town", size=1)] * 2))
        two = build_archive(
            lambda builder: builder.add_array(builder.add_object("Town", size=1), builder.add_object("Town", size=1))
        )
        self.assertEqual(self.get_diff_lines(one, two), ["- 1: Town, the same object as 0", "+ 1: Town"])
        self.assertEqual(self.get_diff_lines(two, one), ["- 1: Town", "+ 1: Town, the same object as 0"])

        def build_ring(length):
            builder = ArchiveBuilder()
            links = [builder.add_object("Link") for _ in range(length)]
            for link, following in zip(links, links[1:] + links):
                builder[link]["next"] = following
            return builder.to_bytes(links[0])

        self.assertEqual(
            self.get_diff_lines(build_ring(1), build_ring(2)), ["- next: Link, the same object as (root)", "+ next: Link"]
        )

    def test_equal_set_members_are_paired_by_identity(self):
        def build_with_choice(index):
            builder = ArchiveBuilder()
            towns = [builder.add_object("Town"), builder.add_object("Town")]
            return builder.to_bytes(
                builder.add_object("A", all=builder.add_array(*towns, name="NSSet"), chosen=towns[index], other=towns[1 - index])
            )

        self.assert_only_storage_differs(build_with_choice(0), build_with_choice(1))

    def test_changes_are_listed_by_key_path(self):
        self.assertEqual(
            self.get_diff_lines('{"a": 1, "b": 1, "c.d": [], "z": 0.0}', '{"a": 1.0, "b": true, "z": -0.0, "e": "x"}'),
            ["- a: 1", "+ a: 1.0", "- b: 1", "+ b: true", "- c\\.d: array (0)", "- z: 0.0", "+ z: -0.0", '+ e: "x"'],
        )
        self.assertEqual(
            self.get_diff_lines(build_shop_archive(), build_shop_archive().replace(b"Oslo", b"Rome")),
            ['- orders.0.by.city: "Oslo"', '+ orders.0.by.city: "Rome"'],
        )

    def test_insertion_is_one_difference(self):
        self.assertEqual(self.get_diff_lines("[1, 2, 3]", "[1, 9, 2, 3]"), ["+ 1: 9"])
        self.assertEqual(self.get_diff_lines('[{"a": 1}, {"a": 2}, {"a": 3}]', '[{"a": 2}, {"a": 3}]'), ["- 0: dictionary (1)"])

    def test_set_order_is_ignored(self):
        def build_set(*names):
            builder = ArchiveBuilder()
            return builder.to_bytes(
                builder.add_array(
                    *[builder.add_object("A", b=builder.add_object("B", name=builder.add(name))) for name in names], name="NSSet"
                )
            )

        self.assert_only_storage_differs(build_set("x", "y", "z"), build_set("z", "x", "y"))
        self.assertEqual(self.get_diff_lines(build_set("x", "y"), build_set("w", "x")), ['- 1.b.name: "y"', '+ 1.b.name: "w"'])

    def test_long_chains_compare(self):
        self.assertEqual(self.get_text("diff", self.write_file("a", build_chain_archive(20000)), "a"), "")


class Lint(CommandCase):
    def test_lint_locates_each_error_and_continues(self):
        self.write_file("twice", '"a" = "1";\n"a" = "2";\n')
        self.write_file("truncated", encode_binary([1, 2])[:-3])
        self.write_file("good", "{}")
        result = self.run_carob("lint", "twice", "absent", "truncated", "good", status=1)
        self.assertRegex(result.stderr.decode(), r"^twice: .*2.*\nabsent: .*\ntruncated: .*\n$")
        self.assertEqual(result.stdout, b"good: OK\n")


@unittest.skipUnless(shutil.which("dot"), "needs Graphviz")
class Graph(CommandCase):
    def render_graph(self, file):
        svg = subprocess.run(["dot", "-Tsvg"], input=self.get_output("graph", "-", input=file), capture_output=True, check=True)
        return ElementTree.fromstring(svg.stdout)

    def test_shared_objects_are_drawn_once(self):
        kinds = [group.get("class") for group in self.render_graph(build_shop_archive()).findall(".//{*}g")]
        self.assertEqual((kinds.count("node"), kinds.count("edge")), (7, 10))

    def test_labels_are_escaped(self):
        key = '"]; x -> y; &lt;b> \\N'
        texts = [text.text for text in self.render_graph(json.dumps({key: {key: 1}})).findall(".//{*}text")]
        self.assertEqual(sorted(texts), sorted(["dictionary (1)", "dictionary (1)", key, key + ": 1"]))


if __name__ == "__main__":
    unittest.main()
