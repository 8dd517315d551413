"""Real files that other programs wrote, checked with the corpus's comparison tool."""

import json
import sys
import unittest

from harness import CORPUS, IS_SANITIZED, CommandCase

if not CORPUS.is_dir():
    sys.exit(77)
sys.dont_write_bytecode = True
sys.path.append(str(CORPUS.parent / "tools"))
import compare

# A sanitized process starts slowly, and the library's own tests read the corpus under the sanitizers.
SAMPLE_STEP = 4 if IS_SANITIZED else 1


def list_samples(directory):
    paths = [path for path in sorted((CORPUS / directory).iterdir()) if path.is_file() and path.suffix != ".tsv"]
    return paths[::SAMPLE_STEP]


def find_first_string(value, path=()):
    if isinstance(value, str):
        return path
    members = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    found = (
        find_first_string(member, (*path, str(key))) for key, member in members if key != "" and not str(key).startswith("$")
    )
    return next(filter(None, found), None)


def join_key_path(keys):
    return ".".join(key.replace("\\", "\\\\").replace(".", "\\.") for key in keys)


class Corpus(CommandCase):
    def test_archive_from_foundation_is_plain_json(self):
        file = CORPUS / "archives/corelibs--NSKeyedUnarchiver-ComplexTest.plist"
        self.assertEqual(
            "".join(self.get_text("unarchive", "--plain", file).split()),
            '{"array":[null,"hello",34545,{"key":"val"}],"string":"hello",'
            '"url":"https://www.swift.org/index.xml","uuid":"71DC068E-3420-45FF-919E-3A267D55EC22"}',
        )

    def test_every_archive_round_trips_through_the_lossless_form(self):
        for file in list_samples("archives"):
            with self.subTest(file.name):
                round_tripped = self.get_output("archive", "-", input=self.get_output("unarchive", file))
                self.assertIsNone(compare.archive_difference(compare.load(file.read_bytes()), compare.load(round_tripped)))
                self.assertEqual(self.get_text("diff", "-q", file, "-", input=round_tripped), "")

    def test_every_plain_form_is_json_of_linear_size(self):
        for file in list_samples("archives"):
            with self.subTest(file.name):
                plain = self.get_output("unarchive", "--plain", file)
                json.loads(plain, parse_constant=self.fail)
                self.assertLess(len(plain), 40 * file.stat().st_size + 100_000)

    def test_every_property_list_round_trips_through_json(self):
        for file in list_samples("plists") + list_samples("archives"):
            with self.subTest(file.name):
                round_tripped = self.get_output(
                    "convert", "-", "--to", "binary", input=self.get_output("convert", file, "--to", "json")
                )
                self.assertIsNone(compare.difference(compare.load(file.read_bytes()), compare.load(round_tripped)))

    def test_set_changes_one_value_of_every_archive(self):
        edited = 0
        for file in list_samples("archives"):
            with self.subTest(file.name):
                if keys := find_first_string(json.loads(self.get_output("unarchive", "--plain", "--raw", file))):
                    self.get_output("set", file, "--type", "string", "-o", "out", "--", join_key_path(keys), "QQQ")
                    self.assertEqual(self.get_text("get", "out", "--", join_key_path(keys)), "QQQ\n")
                    edited += 1
        self.assertGreater(edited, 50 // SAMPLE_STEP)

    def test_set_changes_only_the_values_bytes_of_every_text_file(self):
        edited = 0
        for file in list_samples("plists") + list_samples("openstep"):
            original = file.read_bytes()
            with self.subTest(file.name):
                keys = find_first_string(json.loads(self.get_output("convert", file, "--to", "json")))
                if original.startswith(b"bplist") or not keys:
                    continue
                original_value = self.get_text("get", file, "--", join_key_path(keys))[:-1]
                changed = self.get_output("set", file, "-o", "-", "--", join_key_path(keys), "QQQ")
                self.assertEqual(len(self.get_text("diff", file, "-", input=changed, status=1).splitlines()), 2)

                encoding = {b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be"}.get(original[:2], "latin-1")
                head, tail = changed.decode(encoding).split("QQQ")
                head, tail = head.removesuffix("<string>").rstrip("\"'"), tail.removeprefix("</string>").lstrip("\"'")
                text = original.decode(encoding)
                self.assertTrue(text.startswith(head) and text.endswith(tail))
                replaced = text[len(head) : len(text) - len(tail)].encode(encoding)
                if not original.lstrip().startswith(b"<") or replaced.isascii():
                    self.assertEqual(
                        self.get_text("get", "-", ".", input=original[:2] * (encoding != "latin-1") + replaced),
                        original_value + "\n",
                    )
                edited += 1
        self.assertGreater(edited, 50 // SAMPLE_STEP)


if __name__ == "__main__":
    unittest.main()
