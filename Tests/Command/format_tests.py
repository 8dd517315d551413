"""Dialects of the text formats, and the quoting and comments that an edit preserves."""

import json
import unittest

from harness import CommandCase, encode_binary


class FormatCase(CommandCase):
    def read_value(self, content):
        return json.loads(self.get_output("convert", "-", "--to", "json", input=content))

    def edit_text(self, content, subcommand, *arguments):
        return self.get_text(subcommand, "-", "--", *arguments, input=content)

    def assert_lint_reports(self, pattern, content):
        result = self.run_carob("lint", "-", input=content, status=1)
        self.assertRegex((result.stdout + result.stderr).decode(), pattern)

    def assert_rejected(self, pattern, content, *options):
        result = self.run_carob("print", "-", *options, input=content, status=1)
        self.assertRegex(result.stderr.decode(), pattern)


class XMLReferences(FormatCase):
    STRINGS = '<array><string ID="1">bus</string><string IDREF="1"/><string IDREF="1"/></array>'
    DICTIONARIES = (
        '<array><dict ID="0"><key>a</key><integer size="32" ID="1">0x10</integer></dict>'
        '<dict IDREF="0"/><integer IDREF="1"/></array>'
    )

    def test_references_resolve(self):
        self.assertEqual(self.read_value(self.STRINGS), ["bus"] * 3)
        self.assertEqual(self.read_value(self.DICTIONARIES), [{"a": 16}, {"a": 16}, 16])
        self.assertEqual(
            self.read_value(
                "<array><data ID='1'>AQID</data><array ID='2'><reference IDREF='1'/></array><array IDREF = '2'></array>"
                "<string ID='1'>k</string><dict><key IDREF='1'/><array IDREF='2'/></dict><string ID='3'/>"
                "<string IDREF='3'/><set ID='4'><true/></set><set IDREF='4'/></array>"
            ),
            [data := {"$data": "AQID"}, [data], [data], "k", {"k": [data]}, "", "", {"$set": [True]}, {"$set": [True]}],
        )

    def test_invalid_references_are_errors(self):
        self.assert_rejected('column 8: IDREF "9" matches no', '<array><string IDREF="9"/></array>')
        self.assert_rejected("enclosing container", '<array ID="1"><array IDREF="1"/></array>')
        self.assert_rejected("expected </string>", '<array><true ID="1"/><string IDREF="1">x</string></array>')
        self.assert_rejected("not a string", '<array><true ID="1"/><dict><key IDREF="1"/><true/></dict></array>')

    def test_expansion_is_limited(self):
        levels = "".join(f'<array ID="{n + 1}"><array IDREF="{n}"/><array IDREF="{n}"/></array>' for n in range(60))
        self.assert_rejected("maxExpandedSize", f'<array><array ID="0"/>{levels}</array>')
        chain = "".join(f'<array ID="{n + 1}"><array IDREF="{n}"/></array>' for n in range(600))
        self.assert_rejected("maxDepth", f'<array><array ID="0"/>{chain}</array>')

    def test_lint_reports_references(self):
        self.assert_lint_reports("column 35: .*IDREF", self.STRINGS)

    def test_an_edit_changes_only_its_own_path(self):
        self.assertEqual(
            self.edit_text(self.STRINGS, "set", "1", "car"),
            '<array><string ID="1">bus</string><string>car</string><string IDREF="1"/></array>',
        )
        self.assertEqual(self.read_value(self.edit_text(self.STRINGS, "set", "0", "car")), ["car", "bus", "bus"])
        self.assertEqual(self.read_value(self.edit_text(self.STRINGS, "remove", "0")), ["bus", "bus"])
        for arguments, expected in [
            (["set", "0.a", "7"], [{"a": 7}, {"a": 16}, 16]),
            (["set", "1.a", "7"], [{"a": 16}, {"a": 7}, 16]),
            (["set", "0.b", "x"], [{"a": 16, "b": "x"}, {"a": 16}, 16]),
            (["remove", "1.a"], [{"a": 16}, {}, 16]),
            (["remove", "0"], [{"a": 16}, 16]),
        ]:
            self.assertEqual(self.read_value(self.edit_text(self.DICTIONARIES, *arguments)), expected, arguments)
        self.assertEqual(self.edit_text(self.DICTIONARIES, "remove", "2"), self.DICTIONARIES.replace('<integer IDREF="1"/>', ""))

    def test_a_key_reference_survives_an_edit_of_its_target(self):
        text = '<array><string ID="1">k</string><dict><key IDREF="1"/><true/></dict></array>'
        self.assertEqual(self.read_value(self.edit_text(text, "set", "0", "x")), ["x", {"k": True}])


class XMLExtensions(FormatCase):
    def test_extensions_are_read_and_reported(self):
        abcd = {"$data": "YWJjZA=="}
        for text, expected, report in [
            ("<string>a<!-- c -->b</string>", "ab", "comment"),
            ("<dict><key><!-- c -->k<?p?></key><true/></dict>", {"k": True}, "comment"),
            ("<integer>1 <!-- c --> </integer>", 1, "comment"),
            ("<integer><![CDATA[12]]></integer>", 12, "CDATA"),
            ("<true> <!-- c --></true>", True, "content"),
            ("<data>YWJj<!-- a > b -->ZA==</data>", abcd, "comment"),
            ("<data><![CDATA[YWJjZA==]]></data>", abcd, "CDATA"),
            ("<data>YWJj&#13;\nZA==</data>", abcd, "entity"),
            ("<data>YWJjZA</data>", abcd, "padding"),
            ("<data>YWJjZA=</data>", abcd, "padding"),
            ("<string>&#xD83C;&#xDF88;</string>", "🎈", "surrogate"),
            ("<string>&#000000065;</string>", "A", "8 digits"),
            ('<?xml version="1.0" encoding="utf-16"?><true/>', True, "utf-16"),
        ]:
            with self.subTest(text):
                self.assertEqual(self.read_value(text), expected)
                self.assert_lint_reports(report, text)

    def test_lint_reports_a_lone_surrogate(self):
        self.assert_lint_reports("column 9: .*surrogate U\\+D83D", "<string>&#55357;</string>")
        self.assert_lint_reports("surrogate U\\+DC00", "<dict><key>&#xDC00;</key><true/></dict>")

    def test_lint_accepts_cdata_in_strings(self):
        self.get_output("lint", "-", input="<dict><key><![CDATA[<k>]]></key><string>&#x1F388;<![CDATA[&]]></string></dict>")

    def test_undecodable_base64_is_an_error(self):
        for text in ("YWJjZ", "YW-jZA_A"):
            self.assert_rejected("base64", f"<data>{text}</data>")

    def test_lint_reports_narrow_binary_references(self):
        objects = [b"\xa0"] + [b"\x09"] * 255
        table = b"".join((8 + index).to_bytes(2, "big") for index in range(256))
        trailer = b"".join(field.to_bytes(8, "big") for field in (0x0201, 256, 0, 264))
        self.assert_lint_reports("256 objects", b"bplist00" + b"".join(objects) + table + trailer)
        self.get_output("lint", "-", input=encode_binary(list(range(255))))


class OpenStepQuoting(FormatCase):
    GLYPH = '{ width = -200; name = "12"; "7" = (-1.5, "3"); }'

    def test_set_preserves_quoting(self):
        for key, value, old, new in [
            ("width", "-250", "-200", "-250"),
            ("name", "13", '"12"', '"13"'),
            ("7.0", "-0.25", "-1.5", "-0.25"),
            ("width", "a b", "-200", '"a b"'),
        ]:
            self.assertEqual(self.edit_text(self.GLYPH, "set", key, value), self.GLYPH.replace(old, new))

    def test_a_new_number_is_quoted_like_its_neighbour(self):
        self.assertEqual(self.edit_text("{ a = 1; }", "set", "b", "-2"), "{ a = 1; b = -2; }")
        self.assertEqual(self.edit_text('("1", "2")', "insert", "2", "3"), '("1", "2", "3")')

    def test_convert_preserves_quoting(self):
        for text, options in [
            (self.GLYPH, []),
            (self.GLYPH, ["--sort-keys"]),
            (self.GLYPH, ["--lossy"]),
            (self.GLYPH.replace("{", "{ name = 1;"), []),
        ]:
            converted = self.get_text("convert", "-", "--to", "openstep", *options, input=text)
            for line in ("\twidth = -200;", '\tname = "12";', '\t"7" = (', "\t\t-1.5,", '\t\t"3",'):
                self.assertIn(line, converted.splitlines())

    def test_lossy_conversion_distinguishes_numbers_from_strings(self):
        converted = self.get_text("convert", "-", "--to", "openstep", "--lossy", input='[-200, "12", 0.5, "a1"]')
        self.assertEqual("".join(converted.split()[2:]), '(-200,"12",0.5,a1,)')


class GNUstepValues(FormatCase):
    TEXT = "{ cups = <*I2>; hot = <*BY>; lid = <[AQID]>; size = <*R1.5e+30>; when = <*D2020-01-02 03:04:05 +0100>; }"

    def test_typed_values_are_read(self):
        self.assertEqual(
            self.read_value(self.TEXT),
            {"cups": 2, "hot": True, "lid": {"$data": "AQID"}, "size": 1.5e30, "when": {"$date": "2020-01-02T02:04:05Z"}},
        )
        self.assertEqual(self.read_value("<*I-2>"), -2)
        self.assert_lint_reports("column 10: .*GNUstep", self.TEXT)

    def test_invalid_typed_values_are_errors(self):
        for value in ("<*Ix>", "<*B?>", "<*Q1>", "<*>", "<*Dsoon>", "<*R>", "<[A]>", "<*I2"):
            self.assert_rejected("line 1, column 2: ", f"({value})")

    def test_edits_and_conversion_preserve_types(self):
        for key, value, old, new in [
            ("cups", "-3", "I2", "I-3"),
            ("hot", "no", "BY", "BN"),
            ("size", "0.5", "1.5e+30", "0.5"),
            ("when", "2021-02-03T04:05:06Z", "2020-01-02 03:04:05 +0100", "2021-02-03 04:05:06 +0000"),
        ]:
            self.assertEqual(self.edit_text(self.TEXT, "set", key, value), self.TEXT.replace(old, new))
        self.assertEqual(
            self.read_value(self.get_output("convert", "-", "--to", "openstep", input=self.TEXT)), self.read_value(self.TEXT)
        )


class StringsFiles(FormatCase):
    def test_an_empty_file_is_editable(self):
        for mark, encoding in [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le")]:
            file = self.write_file("a.strings", mark.encode(encoding))
            self.assertEqual(json.loads(self.get_output("convert", file, "--to", "json")), {})
            self.get_output("lint", file)
            self.get_output("set", file, "a", "b")
            self.assertEqual(file.read_bytes(), f'{mark}"a" = "b";\n'.encode(encoding))

    def test_repeated_byte_order_marks_are_preserved(self):
        for text in ('\ufeff\ufeff"a" = "b";\n', '\ufeff"c" = "d";\n\ufeff"a" = "b";\n', '\ufeff\ufeff{"a": "b"}'):
            for encoding in ("utf-8", "utf-16-le", "utf-16-be"):
                file = self.write_file("a.strings", text.encode(encoding))
                self.assertEqual(self.get_text("get", file, "a"), "b\n")
                self.get_output("set", file, "a", "x")
                self.assertEqual(file.read_bytes(), text.replace("b", "x").encode(encoding))


class Comments(FormatCase):
    def test_remove_takes_the_comments_of_the_entry(self):
        for text, key, expected in [
            ('/* Verb */ "trash" = "Delete"; // short\n"b" = "c";\n', "trash", '"b" = "c";\n'),
            (
                "/* A */\r\na = 1;\r\n\r\n/* B\r\n\r\n */\r\nb = 2;\r\n\r\n/* C */\r\nc = 3;\r\n",
                "b",
                "/* A */\r\na = 1;\r\n\r\n/* C */\r\nc = 3;\r\n",
            ),
            ("a = 1; // A\n// B\n// more\nb = 2; /* B */\n// C\nc = 3;\n", "b", "a = 1; // A\n// C\nc = 3;\n"),
            ("/* A */ a = 1; /* B */ b = 2; /* C */ c = 3;", "b", "/* A */ a = 1; /* C */ c = 3;"),
            ("(A /* a */, B /* b */)", "1", "(A /* a */)"),
            (
                "<dict>\n\t<!-- A -->\n\t<key>a</key><true/> <!-- A -->\n\t<key>b</key><true/>\n</dict>",
                "a",
                "<dict>\n\t<key>b</key><true/>\n</dict>",
            ),
        ]:
            self.assertEqual(self.edit_text(text, "remove", key), expected)

    def test_remove_distinguishes_equal_elements(self):
        self.assertEqual(self.edit_text("(1 /* width */, 1 /* height */)", "remove", "0"), "(1 /* height */)")

    def test_remove_preserves_other_comments(self):
        for comment in (
            "/* Header */\n\n",
            "// MARK: - Menu\n",
            "/* Begin PBXGroup section */\n",
            '// "old" = "text";\n',
            "/* Copyright 2020 */\n",
        ):
            self.assertEqual(self.edit_text(comment + "a = 1;\nb = 2;\n", "remove", "a"), comment + "b = 2;\n")
        self.assertEqual(self.edit_text("{ // settings\n\ta = 1;\n\tb = 2;\n}", "remove", "a"), "{ // settings\n\tb = 2;\n}")

    def test_set_removes_the_annotation_of_an_object_id(self):
        self.assertEqual(
            self.edit_text("(\n\tAA01 /* one.c */,\n\tAA02 /* two.c */,\n)", "set", "0", "AA03"),
            "(\n\tAA03,\n\tAA02 /* two.c */,\n)",
        )
        self.assertEqual(self.edit_text("{fileRef = AA01 /* one.c */; }", "set", "fileRef", "AA03"), "{fileRef = AA03; }")
        self.assertEqual(
            self.edit_text('{objects = {a = "P::T" /* T */;}; rootObject = a;}', "set", "objects.a", "P::U"),
            '{objects = {a = "P::U";}; rootObject = a;}',
        )
        self.assertEqual(self.edit_text("{timeout = 30 /* seconds */;}", "set", "timeout", "60"), "{timeout = 60 /* seconds */;}")

    def test_insert_leaves_comments_with_their_entries(self):
        for text, expected in [
            ("(A /* a */, B /* b */)", "(A /* a */, B /* b */, C)"),
            ("(\n\tA /* a */,\n\tB /* b */\n)", "(\n\tA /* a */,\n\tB /* b */,\n\tC\n)"),
            ("(A, B // b\n)", "(A, B, // b\n C\n)"),
        ]:
            self.assertEqual(self.edit_text(text, "insert", "2", "C"), expected)


if __name__ == "__main__":
    unittest.main()
