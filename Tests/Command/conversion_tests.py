"""unarchive, archive, convert and model."""

import datetime
import gzip
import json
import plistlib
import struct
import unittest
from pathlib import Path

from harness import UID, ArchiveBuilder, CommandCase, build_chain_archive, build_shop_archive, encode_binary


class Lossless(CommandCase):
    def get_form(self, archive):
        return json.loads(self.get_output("unarchive", "-", input=archive))

    def archive_form(self, form):
        stored = plistlib.loads(self.get_output("archive", "-", input=json.dumps(form)))
        return stored["$objects"][stored["$top"]["root"].data], stored["$objects"]

    def test_form_shows_classes_sharing_cycles_and_boxing(self):
        form = self.get_form(build_shop_archive())
        root = form["$top"]["root"]
        orders = root["orders"]["NS.objects"]
        self.assertEqual((root["$class"], root["name"], root["open"], root["rating"]), ("Shop", "Corner", True, {"$boxed": 5}))
        self.assertEqual(orders[0]["shop"], {"$ref": root["$id"]})
        self.assertEqual(orders[2]["by"], {"$ref": orders[0]["by"]["$id"]})
        self.assertEqual((form["$archiver"], form["$version"]), ("NSKeyedArchiver", 100000))
        self.assertEqual(form["$classes"]["Order"], ["Order", "NSObject"])

    def test_unusual_records_round_trip(self):
        builder = ArchiveBuilder()
        long = builder.add("x" * 1000)
        other = builder.add({"$classname": "Odd", "$classhints": ["Plain"]})
        loop = builder.add([])
        builder[loop].append(loop)
        root = builder.add_object(
            "Odd",
            text="inline",
            null=builder.add("$null"),
            nil=UID(0),
            nan=float("nan"),
            bytes=b"\0",
            data=builder.add(b"\1"),
            list=[1, builder.add(2), ["x"]],
            fields={"$class": 1},
            first=long,
            second=long,
            loop=loop,
            big=2**64 - 1,
            variant=builder.add({"$class": other}),
            date=datetime.datetime(2020, 1, 1),
            numbered=builder.add_object("NSDictionary", NS_keys=[builder.add(1)], NS_objects=[UID(0)]),
            **{"$0": 1, "$id": 2, "$$ref": 3, "$data": 4, "$": 5},
        )
        builder.add_object("Unreachable", note=builder.add("kept"))
        form = self.get_form(builder.to_bytes(root))
        self.assertEqual(form["$detached"], [{"$class": "Unreachable", "note": "kept"}])
        record, objects = self.archive_form(form)
        self.assertEqual(record.keys(), builder[root].keys())
        for key in ("text", "nil", "bytes", "fields", "big", "date", "$0", "$id", "$$ref", "$data", "$"):
            self.assertEqual(record[key], builder[root][key], key)
        self.assertEqual(record["first"], record["second"])
        self.assertEqual(objects[record["loop"].data], [record["loop"]])
        self.assertEqual(objects[objects[record["variant"].data]["$class"].data], builder[other])
        self.assertEqual(len(objects), len(builder.objects))

    def test_first_release_fixture_is_read(self):
        stored = Path(__file__).resolve().with_name("Fixtures") / "every-form.json"
        archive = self.get_output("archive", stored)
        self.assertEqual(self.get_output("unarchive", "-", input=archive), stored.read_bytes())
        raw = json.loads(self.get_output("convert", "-", "--to", "json", input=archive))
        me = raw["$top"]["root"]
        root = raw["$objects"][me["$uid"]]

        def record(key):
            return raw["$objects"][root[key]["$uid"]]

        self.assertEqual((raw["extra"], raw["$top"]["count"]), (1, 2))
        inline = {
            "me": me,
            "nil": {"$uid": 0},
            "flag": True,
            "integer": 2**64 - 1,
            "real": 1.0,
            "narrow": 0.5,
            "null": None,
            "infinite": {"$real": "inf"},
            "bytes": {"$data": "AP8="},
            "inline text": "x",
            "set": {"$set": [3]},
            "far": {"$referenceDate": "1e+300"},
            "second": root["first"],
            "$id": 1,
            "$0": 2,
        }
        self.assertEqual({key: root[key] for key in inline}, inline)
        records = {
            "text": "李四",
            "boxed": 5,
            "date": {"$date": "2020-01-01T00:00:00Z"},
            "surrogate": {"$utf16": [97, 55296]},
            "fields": {"a": 1, "$key:7": 8},
            "alias": me,
            "first": [],
            "$class": {"$classname": "Odd", "$classes": ["Odd", "Base", "NSObject"]},
        }
        self.assertEqual({key: record(key) for key in records}, records)
        self.assertEqual((raw["$objects"][root["NS.list"][0]["$uid"]], root["NS.list"][1]), (1, 2))
        self.assertEqual(raw["$objects"][record("table")["NS.keys"][0]["$uid"]], "$class")
        self.assertEqual(raw["$objects"][record("twin")["$class"]["$uid"]], {"$classname": "Odd", "$classhints": ["Plain"]})

    def test_float32_round_trips(self):
        form = {"$archiver": "NSKeyedArchiver", "$version": 100000, "$top": {"x": {"$float32": 0.1}}}
        archive = self.get_output("archive", "-", input=json.dumps(form))
        self.assertEqual(plistlib.loads(archive)["$archiver"], "NSKeyedArchiver")
        self.assertIn(b"\x22" + struct.pack(">f", 0.1), archive)
        self.assertEqual(self.get_form(archive)["$top"]["x"], {"$float32": struct.unpack("f", struct.pack("f", 0.1))[0]})

    def test_form_accepts_ordinary_json_and_new_classes(self):
        form = self.get_form(build_shop_archive())
        form["$top"]["root"] |= {"tags": ["a"], "extra": {"k": 1}, "new": {"$class": "NSMutableArray", "NS.objects": []}}
        record, objects = self.archive_form(form)
        chains = [objects[objects[record[key].data]["$class"].data]["$classes"] for key in ("tags", "extra", "new")]
        self.assertEqual(
            chains, [["NSArray", "NSObject"], ["NSDictionary", "NSObject"], ["NSMutableArray", "NSArray", "NSObject"]]
        )

    def test_invalid_form_is_diagnosed(self):
        for value, message in [
            ({"$ref": 99}, r"\$ref 99 names no \$id"),
            ({"$clas": "A"}, r"root\.x: .*needs a \$class"),
            ({"$id": 1, "$class": "A"}, "given twice"),
            ({"$class": 3}, "a name"),
        ]:
            form = self.get_form(build_shop_archive())
            form["$top"]["root"]["x"] = value
            self.assert_fails(message, "archive", "-", "-o", "out", input=json.dumps(form))

    def test_long_chain_has_bounded_nesting(self):
        form = self.get_form(build_chain_archive(20000))
        record, objects = self.archive_form(form)
        for number in range(19999, -1, -1):
            self.assertEqual(record["number"], number)
            record = objects[record["next"].data]
        self.assertEqual(record, "$null")

    def test_ordinary_json_is_archived(self):
        value = {"a": [1, 2.0, True, None, "x"], "b": {}}
        for format in ("binary", "xml"):
            archive = self.get_output("archive", "-", "--to", format, input=json.dumps(value))
            self.assertEqual(plistlib.loads(archive)["$archiver"], "NSKeyedArchiver")
            self.assertEqual(repr(json.loads(self.get_output("unarchive", "--plain", "-", input=archive))), repr(value))


class Plain(CommandCase):
    def get_plain_form(self, file):
        return json.loads(self.get_output("unarchive", "--plain", "-", input=file))

    def test_values_are_untagged_and_only_cycles_are_references(self):
        root = self.get_plain_form(gzip.compress(build_shop_archive()))
        self.assertEqual((root["site"], root["since"], root["rating"]), ("https://example.com/a/b", "2001-01-02T00:00:00Z", 5))
        self.assertEqual(
            root["orders"][2],
            {"$class": "Order", "total": 30.0, "shop": {"$ref": ""}, "by": {"$class": "Customer", "name": "Ada", "city": "Oslo"}},
        )

    def test_archives_in_data_are_opened(self):
        root = self.get_plain_form(encode_binary({"saved": build_shop_archive(), "other": b"bplist $archiver"}))
        self.assertEqual(root["saved"]["orders"][0]["shop"], {"$ref": "saved"})
        self.assertEqual(root["other"], "YnBsaXN0ICRhcmNoaXZlcg==")

    def test_output_is_linear_with_heavy_sharing(self):
        builder = ArchiveBuilder()
        doubled = builder.add("leaf")
        for _ in range(60):
            doubled = builder.add_array(doubled, doubled)
        repeated = builder.add_array(*[builder.add("x" * 100000)] * 10000)
        for root in (doubled, repeated):
            for arguments in (["unarchive", "--plain"], ["unarchive"], ["print"], ["graph"], ["graph", "--html"]):
                self.assertLess(len(self.get_output(*arguments, "-", input=builder.to_bytes(root))), 1_000_000, arguments)

    def test_output_is_linear_for_a_long_chain(self):
        for arguments in (["unarchive", "--plain"], ["print"], ["graph"]):
            self.assertLess(len(self.get_output(*arguments, "-", input=build_chain_archive(20000))), 20000 * 400, arguments)

    def test_dangling_reference_is_an_error(self):
        builder = ArchiveBuilder()
        file = builder.to_bytes(builder.add_object("A", x=UID(77)))
        for arguments in (["unarchive", "--plain"], ["unarchive"], ["lint"]):
            self.assert_fails("^<stdin>: .*77", *arguments, "-", input=file)


class Convert(CommandCase):
    VALUE = {"when": datetime.datetime(2024, 2, 29), "bytes": b"\0\1", "one": 1.0, "key": {"$date": "soon"}}

    def test_empty_dictionary_is_read_from_standard_input(self):
        self.assertEqual(plistlib.loads(self.get_output("convert", "-", "--to", "xml", input="{}")), {})

    def test_json_is_reversible_by_default(self):
        text = self.get_output("convert", "-", "--to", "json", input=encode_binary(self.VALUE))
        self.assertEqual(repr(plistlib.loads(self.get_output("convert", "-", "--to", "binary", input=text))), repr(self.VALUE))

    def test_lossy_conversion_requires_an_option(self):
        file = self.write_file("a.plist", encode_binary(self.VALUE))
        self.assert_fails("a.plist: when: ", "convert", file, "--to", "openstep", "-o", "out")
        self.assertIn("2024-02-29", self.get_text("convert", file, "--to", "openstep", "--lossy"))
        self.assertEqual(json.loads(self.get_output("convert", file, "--to", "json", "--lossy"))["bytes"], "AAE=")

    def test_output_options_are_applied(self):
        packed = self.get_output("convert", "-", "--to", "json", "--sort-keys", "--compact", "--gzip", input='{"b": 1, "a": 2}')
        self.assertEqual(gzip.decompress(packed), b'{"a":2,"b":1}\n')

    def test_limits_can_be_raised(self):
        deep = "[" * 600 + "]" * 600
        self.assert_fails("512", "convert", "-", "--to", "json", input=deep)
        self.assertEqual(
            self.get_text("convert", "-", "--to", "json", "--compact", "--max-depth", "600", input=deep), deep + "\n"
        )


class Model(CommandCase):
    def test_header_declares_the_sample_classes(self):
        header = self.get_text("model", self.write_file("shop", build_shop_archive()), "--namespace", "store")
        for part in ("namespace store", "CAROB_CLASS", "Customer", "city"):
            self.assertIn(part, header)


if __name__ == "__main__":
    unittest.main()
