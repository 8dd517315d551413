"""JSON numbers keep their digits, even where a double cannot represent them."""

import json
import plistlib
import unittest
from decimal import Decimal

from harness import CommandCase

# The two numbers of each pair have the same nearest double.
NUMBER_PAIRS = [
    ("12345678901234567.25", "12345678901234567.75"),
    ("0.10000000000000001", "0.1"),
    ("12345678901234567890123", "12345678901234567890124"),
    ("1e999", "2e999"),
    ("1e-999", "0.0"),
    ("0." + "3" * 60, "0." + "3" * 61),
]
NUMBER_PAIRS += [pair[::-1] for pair in NUMBER_PAIRS]


def parse_exact(text):
    return json.loads(text, parse_float=Decimal)


class ExactNumbers(CommandCase):
    def test_set_and_merge_store_the_digits(self):
        for old, new in NUMBER_PAIRS:
            content, expected = f'{{"n": {old}}}', f'{{"n": {new}}}'
            self.assertEqual(self.get_text("set", "-", "n", new, input=content), expected)
            self.assertEqual(self.get_text("set", "-", ".", expected, input=content), expected)
            self.assertEqual(self.get_text("merge", "-", self.write_file("other", expected), input=content), expected)

    def test_typed_values_keep_their_digits(self):
        for arguments, expected in [
            (["12345678901234567"], "12345678901234567.0"),
            (["+.10000000000000001"], "0.10000000000000001"),
            (["1" * 30, "--type", "integer"], "1" * 30),
            (["1e999", "--type", "real"], "1e999"),
            (["[1e999]", "--type", "array"], "[1e999]"),
        ]:
            self.assertEqual(self.get_text("set", "-", "0", *arguments, input="[0.5]"), f"[{expected}]")

    def test_edits_preserve_other_numbers(self):
        for first, second in NUMBER_PAIRS:
            content = f'["x", {first}, {second}]'
            self.assertEqual(self.get_text("set", "-", "0", "y", input=content), content.replace("x", "y"))
            self.assertEqual(self.get_text("remove", "-", "1", input=content), f'["x", {second}]')

    def test_diff_compares_the_digits(self):
        for old, new in NUMBER_PAIRS:
            self.assertEqual(
                self.get_text("diff", self.write_file("a", f"[{old}]"), "-", input=f"[{new}]", status=1),
                f"- 0: {old}\n+ 0: {new}\n",
            )
        self.assertEqual(self.get_text("diff", self.write_file("a", "[1e999]"), "-", input="[10.0e998]"), "")

    def test_output_has_the_digits(self):
        for number, _ in NUMBER_PAIRS:
            content = f'[{{"n": {number}}}]'
            self.assertEqual(Decimal(self.get_text("get", "-", "0.n", input=content)), Decimal(number))
            self.assertIn(f"n: {number}\n", self.get_text("print", "-", input=content))
            self.assertEqual(parse_exact(self.get_output("get", "-", "n", input=content)), [Decimal(number)])
            for subcommand, *options in (
                ["get", "."],
                ["convert", "--to", "json"],
                ["convert", "--to", "json", "--sort-keys"],
                ["unarchive"],
                ["unarchive", "--plain"],
            ):
                self.assertEqual(parse_exact(self.get_output(subcommand, "-", *options, input=content)), parse_exact(content))

    def test_operators_and_predicates_use_the_digits(self):
        content = '[{"n": 12345678901234567.25}, {"n": 1}]'
        self.assertEqual(self.get_text("get", "-", "@sum.n", input=content), "12345678901234568.25\n")
        self.assertEqual(self.get_text("get", "-", "@max.n", input=content), "12345678901234567.25\n")
        self.assertEqual(self.get_text("get", "-", "@count", "--where", "n > 1", input=content), "1\n")

    def test_other_formats_store_the_nearest_double(self):
        real, integer = (
            self.write_file("real", '{"n": 0.10000000000000001}'),
            self.write_file("integer", '{"n": 12345678901234567890123}'),
        )
        plist = self.write_file("plist", self.get_output("convert", real, "--to", "xml"))
        self.assertEqual(plistlib.loads(plist.read_bytes()), {"n": 0.1})
        self.assertEqual(self.get_text("diff", real, plist) + self.get_text("diff", plist, real), "")
        archive = self.write_file("archive", self.get_output("archive", "-", input="{}"))
        self.get_output("merge", archive, real)
        self.assertEqual(self.get_text("get", archive, "n"), "0.1\n")
        for arguments in (["archive", integer], ["merge", archive, integer], ["merge", plist, integer]):
            self.assert_fails("n: .*integer", *arguments)


if __name__ == "__main__":
    unittest.main()
