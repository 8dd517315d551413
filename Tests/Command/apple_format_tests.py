"""Typedstreams, NIBArchives, bookmarks, aliases, signed profiles and nested data."""

import ast
import base64
import gzip
import json
import os
import plistlib
import pty
import re
import shutil
import struct
import subprocess
import unittest
from datetime import datetime

import apple_samples as samples
from harness import CORPUS, ArchiveBuilder, CommandCase, encode_binary


def encode_base64(content):
    return base64.b64encode(content).decode()


def iterate_values(value):
    """Yields `value` and every key and value in it."""
    yield value
    for member in [*value, *value.values()] if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from iterate_values(member)


class FormatCase(CommandCase):
    def read_plain(self, content, *options):
        return json.loads(self.get_output("unarchive", "--plain", *options, "-", input=content))


class ReadOnlyFormats(FormatCase):
    def list_samples(self):
        return {
            "typedstream": samples.encode_typedstream(samples.build_foundation_object()),
            "NIBArchive": samples.build_nib_archive(),
            "bookmark": samples.build_bookmark(),
            "alias record": samples.build_alias(),
        }

    def test_typedstream_values_in_both_byte_orders(self):
        node = {"$class": "Node", "$0": -70000, "$1": 0.5, "$2": [300, [1, 65535]], "$3": "label"}
        node |= {"$4": {"$ref": "nodes.0"}, "$5": None, "$6": True, "$7": 255, "$classVersion": 7}
        runs = [(0, 1, {"bold": 1}), (1, 2, {}), (3, 1, {"bold": 1})]
        expected = {
            "text": "héllo 😀" + "." * 200,
            "reserved": "$null",
            "mutable": "hi",
            "numbers": [2**40, 2**64 - 1, 0.1, -123],
            "date": "2001-01-02T00:00:00.5Z",
            "data": "AAEC",
            "url": "https://example.com/a/b",
            "null": None,
            "set": ["member"],
            "counted": [{"object": "twice", "count": 2}],
            "indexes": [{"location": 1, "length": 2}, {"location": 200, "length": 1}],
            "range": "{location: 3, length: 4}",
            "size": "{width: 612, height: 0.5}",
            "styled": {
                "$class": "NSAttributedString",
                "NSString": "abcd",
                "runs": [dict(zip(("location", "length", "attributes"), run)) for run in runs],
            },
            "nodes": [node, node],
        }
        for byte_order in "<>":
            self.assertEqual(self.read_plain(samples.encode_typedstream(samples.build_foundation_object(), byte_order)), expected)

    def test_typedstream_values_keep_their_order(self):
        content = samples.TypedstreamWriter().write_group("@", samples.StreamObject("Row", ("i" * 12, *range(12))))
        self.assertEqual(list(self.read_plain(content + bytes(3)).values()), ["Row", *range(12)])
        content = samples.TypedstreamWriter().write_group("i" * 12, *range(12))
        self.assertEqual(list(self.read_plain(content).values()), list(range(12)))

    def test_typedstream_references_wider_than_one_byte(self):
        strings = [samples.make_string(str(index)) for index in range(300)]
        content = samples.encode_typedstream(samples.make_array(*strings, strings[-1]))
        self.assertEqual(self.read_plain(content), [*map(str, range(300)), "299"])

    def test_nib_archive_values(self):
        view = {"$class": "UIView", "tag": -1, "tag#2": 256, "hidden": False, "alpha": 0.5, "title": "Café"}
        view |= {"parent": None, "$$class": 0, "$0": True}
        content = samples.build_nib_archive()
        self.assertEqual(self.read_plain(content), {"$class": "NSObject", "views": [view], "names": {"Café": 2.5}})
        self.assertIn("CAROB_PROPERTY(views, std::vector<carob::Ref<UIView>>)", self.get_text("model", "-", input=content))
        self.assertIn('label="UIView', self.get_text("graph", "-", input=content))

    def test_bookmark_fields(self):
        expected = {
            "recordType": "bookmark",
            "version": 0x10040000,
            "path": "/Users/é.txt",
            "pathComponents": ["Users", "é.txt"],
            "creationDate": "2001-01-02T00:00:00Z",
            "volumeURL": {"base": "file:///", "relative": "é.txt"},
            "volumeUUID": "00010203-0405-0607-0809-0A0B0C0D0E0F",
            "0x7777": {"é.txt": -2},
            "0x7778": {"type": 0xB01, "data": "AQ=="},
            "path#2": True,
        }
        self.assertEqual(self.read_plain(samples.build_bookmark()), expected)
        self.assertEqual(self.read_plain(samples.build_bookmark(True) + b"\1"), expected | {"trailingData": "AQ=="})

    def test_alias_fields(self):
        expected = {"path": "/Volumes/Disk/dir/x", "creationDate": "2001-01-02T00:00:00Z", "fileID": 8, "0x0063": "AQ=="}
        for version, other_fields in [(2, {"volumeName": "Disk™", "typeCode": "TEXT"}), (3, {"fileSystemType": "H+"})]:
            record = self.read_plain(samples.build_alias(version))
            self.assertEqual(record, record | expected | other_fields)

    def test_edits_are_rejected(self):
        self.write_file("other", '{"a": 1}')
        edits = [["set", "path", "x"], ["insert", "a", "x"], ["remove", "absent"], ["merge", "other"]]
        for (name, content), edit in zip(self.list_samples().items(), edits):
            self.write_file("file", content)
            self.assert_fails(f"^file: the {name} format is read-only", edit[0], "file", *edit[1:])
        self.write_file("file", gzip.compress(samples.build_bookmark()))
        self.assert_fails("read-only", "set", "file", "path", "x")

    def test_conversions_preserve_values(self):
        for name, content in self.list_samples().items():
            with self.subTest(name):
                self.write_file("file", content)
                converted = self.get_output("convert", "file", "--to", "xml")
                self.assertIsInstance(plistlib.loads(converted), dict)
                self.run_carob("diff", "file", "-", input=converted)
                self.run_carob("diff", "file", "-", input=self.get_output("archive", "-", input=self.get_output("unarchive", "file")))

    def test_truncated_files_report_an_offset(self):
        for name, content in self.list_samples().items():
            files = [self.write_file(str(size), content[:size]).name for size in range(16, len(content), 13)]
            errors = self.run_carob("lint", *files, status=1).stderr.decode().splitlines()
            self.assertEqual(len(errors), len(files))
            for error in errors:
                self.assertRegex(error, rf"^\d+: .*byte \d+: invalid {name}: ")

    def test_invalid_references_are_rejected(self):
        writer = samples.BookmarkWriter()
        header = samples.TypedstreamWriter().output
        for message, content in [
            ("byte 60: .*contains itself", writer.to_bytes({1: writer.add_container(writer.get_next_offset())})),
            ("byte 19: .*reference 0 to an object is out of range", header + b"\x84\1@\x92"),
            ("reference 0 is not a class", header + b"\x84\1@\x84\x92"),
            ("reference 1 to a superclass is out of range", header + b"\x84\1@\x84\x84\x84\1A\0\x93"),
            ("byte 16: .*unsupported type", header + b"\x84\2^v"),
            ("object index 9 is out of range", samples.encode_nib_archive([("A", [("a", 10, struct.pack("<I", 9))])])),
        ]:
            self.assert_fails(message, "print", "-", input=content)

    def test_limits_apply(self):
        writer = samples.BookmarkWriter()
        offset = writer.add_string("leaf")
        for _ in range(60):
            offset = writer.add_container(offset, offset)
        bookmark = writer.to_bytes({1: offset})
        self.assert_fails(r"byte \d+: .*maxExpandedSize", "print", "-", input=bookmark)
        self.assert_fails(r"byte \d+: .*maxDepth", "print", "-", "--max-depth", "20", input=bookmark)
        depth = 2000
        chain = samples.TypedstreamWriter().output + b"\x84\1@\x84\x84\x84\1A\0\x85" + b"\x92\x84\x93" * depth
        chain += b"\x86" * (depth + 1)
        self.assert_fails(r"byte \d+: .*maxDepth", "lint", "-", input=chain)
        self.run_carob("lint", "-", "--max-depth", str(depth + 1), input=chain)
        nib = samples.encode_nib_archive([("A", [("k" * 3000, 5, b"")])] * 500)
        self.assert_fails(r"byte \d+: .*maxExpandedSize", "lint", "-", "--max-size", "100000", input=nib)

    def test_text_with_a_format_name_stays_text(self):
        for key in ("bookmark_title_text", "NIBArchive_title"):
            self.assertEqual(self.read_plain(f"{key} = a;"), {key: "a"})


@unittest.skipUnless(shutil.which("openssl"), "requires openssl")
class SignedProfiles(FormatCase):
    def run_openssl(self, arguments, content=b""):
        command = ["openssl", *arguments.split()]
        return subprocess.run(command, input=content, cwd=self.directory, capture_output=True, check=True).stdout

    def test_enclosed_property_list_is_read(self):
        self.run_openssl("req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=Test")
        sign = "cms -sign -binary -signer cert -inkey key -outform DER"
        value = {"Name": "Test", "Long": "x" * 10000}  # A stream has segments of 4096 bytes.
        for options, content in [("-nodetach", plistlib.dumps(value)), ("-nodetach -stream", encode_binary(value))]:
            profile = self.run_openssl(f"{sign} {options}", content)
            self.assertEqual(profile[1] == 0x80, "-stream" in options)
            self.write_file("profile", profile)
            result = self.run_carob("convert", "profile", "--to", "xml")
            self.assertEqual(plistlib.loads(result.stdout), value)
            self.assertEqual(result.stderr, b"profile: the signature is not verified\n")
            self.assert_fails("signed profile format is read-only", "set", "profile", "Name", "x")
            self.assert_fails(r"byte \d+: invalid signed profile", "print", "-", input=profile[:-3])
        self.assertIn(b"[signature not verified]", self.run_carob("print", "profile").stdout)
        result = self.run_carob("get", "-", "profile.Name", input=encode_binary({"profile": profile}))
        self.assertEqual(result.stdout, b"Test\n")
        self.assertIn(b"not verified", result.stderr)
        self.assert_fails("detached", "print", "-", input=self.run_openssl(sign, b"<plist/>"))


class NestedData(FormatCase):
    def test_every_format_opens_in_place(self):
        nested = {
            "binary": encode_binary({"path": "a"}),
            "xml": plistlib.dumps({"path": "b"}),
            "gzip": gzip.compress(encode_binary({"path": "c"})),
            "stream": samples.encode_typedstream(samples.make_dictionary(path=samples.make_string("d"))),
            "nib": samples.encode_nib_archive([("A", [("path", 5, b"")])]),
            "bookmark": samples.build_bookmark(),
            "alias": samples.build_alias(),
        }
        content = encode_binary(nested)
        paths = [value["path"] for value in self.read_plain(content).values()]
        self.assertEqual(paths, ["a", "b", "c", "d", True, "/Users/é.txt", "/Volumes/Disk/dir/x"])
        self.assertEqual(self.read_plain(content, "--raw"), {key: encode_base64(value) for key, value in nested.items()})
        self.assertEqual(plistlib.loads(self.get_output("convert", "-", "--to", "xml", input=content)), nested)
        self.assertEqual(self.get_text("get", "-", "gzip.path", input=content), "c\n")
        self.assertIn("/Users/é.txt", self.get_text("graph", "-", input=content))
        self.write_file("file", content)
        result = self.run_carob("diff", "file", "-", input=encode_binary(nested | {"xml": plistlib.dumps({"path": "z"})}), status=1)
        self.assertEqual(result.stdout, b'- xml.path: "b"\n+ xml.path: "z"\n')

    def test_raw_reads_data_through_an_archive(self):
        builder = ArchiveBuilder()
        bookmark = samples.build_bookmark()
        content = builder.to_bytes(builder.add_dictionary(mark=builder.add_object("NSMutableData", NS_data=bookmark)))
        self.assertIn("mark: dictionary (", self.get_text("print", "-", input=content))
        self.assertEqual(self.get_text("get", "--raw", "-", "mark", input=content), encode_base64(bookmark) + "\n")
        self.assertEqual(self.get_text("get", "--raw", "-", "$version", input=content), "100000\n")
        self.assertEqual(self.read_plain(content, "--raw"), {"mark": encode_base64(bookmark)})

    def test_data_that_resembles_a_format_stays_data(self):
        values = [
            b"bplist00" + bytes(40),
            b'<?xml version="1.0"?><data>AAAA</data>',
            b"<plist><dict>",
            b'{"a": 1}',
            gzip.compress(bytes(10**6)),
            gzip.compress(encode_binary([1]))[:-1],
            samples.build_bookmark()[:-1],
            samples.build_alias()[:-4] + b"\0\1\0\x09",
            samples.build_nib_archive()[:-9],
            samples.encode_typedstream(samples.make_string("a"))[:-1],
        ]
        self.assertEqual(self.read_plain(encode_binary(values), "--max-size", "100000"), list(map(encode_base64, values)))

    def test_edits_leave_other_nested_data_unchanged(self):
        value = {"count": 1, "mark": samples.build_bookmark(), "zipped": gzip.compress(plistlib.dumps({"a": 1}), 1)}
        path = self.write_file("file", encode_binary(value))
        self.run_carob("set", "file", "count", "2")
        self.assertEqual(plistlib.loads(path.read_bytes()), value | {"count": 2})
        self.assert_fails("^file: mark: the bookmark format is read-only", "set", "file", "mark.path", "x")
        self.run_carob("set", "file", "zipped.a", "3")
        edited = plistlib.loads(path.read_bytes())
        self.assertEqual((edited["mark"], gzip.decompress(edited["zipped"])), (value["mark"], plistlib.dumps({"a": 3})))

    def test_limits_are_shared_with_the_container(self):
        files = [gzip.compress(encode_binary(str(index) * 30000)) for index in range(4)]
        self.run_carob("print", "-", "--max-size", "100000", input=encode_binary({"list": files[:3]}))
        for content, message in [
            ({"list": files}, r"list\.3: .*maxDecompressedSize"),
            ([file[:-1] for file in files], "maxDecompressedSize"),
            ([bytes(80000), files[0]], "maxDecompressedSize"),
            ([encode_binary([str(index) * 30000] * 2) for index in range(2)], "maxExpandedSize"),
        ]:
            self.assert_fails(message, "print", "-", "--max-size", "100000", input=gzip.compress(encode_binary(content)))
        content = encode_binary([[encode_binary([[1]])]])
        self.run_carob("print", "-", "--max-depth", "4", input=content)
        self.assert_fails("limit of 3", "print", "-", "--max-depth", "3", input=content)
        self.run_carob("print", "-", "--raw", "--max-depth", "3", input=content)

    def test_print_shortens_data_only_on_a_terminal(self):
        self.write_file("file", encode_binary([b"a\n\xc3\xa9", b"\x1b[2J", bytes(100), b"x" * 300]))
        start = ["array (4)", r'  0: Data("a\né")', "  1: <1b5b324a>"]
        self.assertEqual(
            self.get_text("print", "file").splitlines(), [*start, f"  2: <{'00' * 100}>", f'  3: Data("{"x" * 300}")']
        )
        self.assertIn("0: <610ac3a9>", self.get_text("print", "--raw", "file"))
        controller, terminal = pty.openpty()
        self.run_carob("print", "--color", "never", "file", stdout=terminal)
        os.close(terminal)
        with open(controller, "rb") as screen:
            lines = [screen.readline().decode().rstrip() for _ in range(5)]
        self.assertEqual(lines, [*start, f"  2: <{'00' * 32}…> (100 bytes)", f'  3: Data("{"x" * 256}"…) (300 bytes)'])


@unittest.skipUnless((CORPUS / "typedstream").is_dir(), "requires the corpus")
class AppleCorpus(FormatCase):
    def read_directory(self, name):
        """Yields the plain form of each file in a corpus directory, with the path of its expected values."""
        files = [path for path in sorted((CORPUS / name).iterdir()) if ".expected." not in path.name]
        self.assertTrue(files)
        self.get_output("lint", "-q", *files)
        # One container for all files saves a process for each.
        values = self.read_plain(encode_binary([path.read_bytes() for path in files]))
        for path, value in zip(files, values, strict=True):
            yield value, next(path.parent.glob(path.name + ".*expected.*"))

    def test_typedstreams(self):
        literal = r"""('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
        string_prefixes = r"NS(?:Mutable)?String\(|NSURL\(|NSFont\(name=|name |group |type b'[*:]': b|types \[b'\+'\]\)\s+b"
        for value, path in self.read_directory("typedstream"):
            text = path.read_text()
            expected = set(re.findall(r"(?:object of|begin literal object \(#\d+\)\s+) ?class (\w+)", text))
            expected -= set(re.findall(r"NS(?:Mutable)?(?:String|Array|Set|Dictionary|Number|Data)\b", text))
            for prefix, string in re.findall(f"({string_prefixes}){literal}", text):
                expected.add(ast.literal_eval("b" + string).decode() if prefix.endswith("b") else ast.literal_eval(string))
            expected |= set(re.findall(r"<(NSColor) ", text))
            actual = {member for member in iterate_values(value) if isinstance(member, str)}
            self.assertTrue(expected or "NSCustomObject" in actual, path.name)
            self.assertEqual(expected - actual, set(), path.name)

    def assert_nib_value(self, objects, expected, actual):
        value_type, value = expected
        if value_type == "DATA" and isinstance(value, list):  # The reference decodes some geometry.
            self.assertEqual(base64.b64decode(actual)[1:], struct.pack(f"<{len(value)}d", *value))
        elif value_type == "DATA":
            self.assertIn(actual, (value["$data"], base64.b64decode(value["$data"]).decode(errors="replace")))
        elif value_type == "FLOAT":
            self.assertEqual(struct.pack("f", actual), struct.pack("f", value))
        elif value_type != "OBJECT_REF":
            self.assertEqual(actual, value)
        elif not (isinstance(actual, dict) and "$ref" in actual):
            class_name, fields = objects[value]["class"], objects[value]["values"]
            members = [member for _, member in fields]
            if class_name in ("NSString", "NSNumber"):
                pairs = [(members[0], actual)]
            elif class_name.endswith("Array"):
                pairs = zip(members[1:], actual, strict=True)
            elif class_name.endswith("Dictionary"):
                keys = [objects[index]["values"][0][1][1] for _, index in members[1::2]]
                keys = [base64.b64decode(key["$data"]).decode() if isinstance(key, dict) else str(key) for key in keys]
                self.assertEqual(sorted(actual), sorted(keys))
                pairs = zip(members[2::2], map(actual.get, keys))
            else:
                self.assertEqual((actual["$class"], len(actual)), (class_name, len(fields) + 1))
                pairs = [(member, actual[key.replace("NS.bytes", "NS.string")]) for key, member in fields]
            for pair in pairs:
                self.assert_nib_value(objects, *pair)

    def test_nib_archives(self):
        for value, path in self.read_directory("nibarchive"):
            with self.subTest(path.name):
                self.assert_nib_value(json.loads(path.read_text())["objects"], ("OBJECT_REF", 0), value)

    def test_bookmarks(self):
        def normalize_value(value):
            if isinstance(value, dict):
                ((tag, text),) = value.items()
                return normalize_value(text)
            is_date = isinstance(value, str) and re.match(r"\d{4}-\d\d-\d\dT", value)
            return round(datetime.fromisoformat(value.replace("Z", "+00:00")).timestamp(), 3) if is_date else value

        added_fields = {"recordType", "version", "headerData", "path", "tableID", "otherTables"}
        for value, path in self.read_directory("bookmark"):
            for table, expected in zip([value, *value.get("otherTables", [])], json.loads(path.read_text()), strict=True):
                entries = expected["entries"]
                self.assertEqual(
                    [normalize_value(member) for key, member in table.items() if key not in added_fields],
                    list(map(normalize_value, entries.values())),
                    path.name,
                )
                self.assertEqual(table.get("path"), "/" + "/".join(entries["0x1004"]) if "0x1004" in entries else None)
                self.assertEqual((table["volumeName"], table.get("tableID", 1)), (entries["0x2010"], expected["toc"]))

    def test_aliases(self):
        names = {"path": "path", "fileName": "target_filename", "volumeName": "volume_name", "volumePath": "volume_mount_point"}
        names |= {"fileID": "target_inode", "parentID": "parent_inode", "isDirectory": "is_directory"}
        for value, path in self.read_directory("alias"):
            expected = json.loads(path.read_text())["plistutils"][0]
            self.assertEqual({name: value[name] for name in names}, {name: expected[key] for name, key in names.items()})

    def test_nested_property_lists(self):
        for value, path in self.read_directory("nested-plist"):
            expected = json.loads(path.read_text())
            if "$data" in expected:  # The nested property list holds an alias record, which opens too.
                expected = self.read_plain(base64.b64decode(expected["$data"]))
            self.assertIn(expected, list(iterate_values(value)))

    def test_recent_applications_show_their_paths(self):
        text = self.get_text("print", CORPUS / "archives/fq--recentapps.sfl2")
        self.assertEqual(len(re.findall(r'^ {8}path: "/.+\.app"$', text, re.MULTILINE)), 10)
        self.assertIn('path: "/System/Applications/Utilities/Terminal.app"', text)


if __name__ == "__main__":
    unittest.main()
