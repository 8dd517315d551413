"""Encodings, line endings, the locale and the time zone do not affect the results."""

import os
import unittest

from harness import CommandCase

BASELINE_TEXTS = {
    "json": '{\n  "name": "Zoë 李四",\n  "ratio": 0.25\n}\n',
    "plist": '<?xml version="1.0" encoding="UTF-8"?>\n<plist version="1.0">\n<dict>\n\t<key>name</key>\n\t<string>Zoë 李四</string>\n'
    "\t<key>ratio</key>\n\t<real>0.25</real>\n\t<key>when</key>\n\t<date>2024-02-29T23:30:00Z</date>\n</dict>\n</plist>\n",
    "strings": '/* Shown first. */\n"name" = "Zoë 李四";\n"ratio" = "0.25";\n',
}
ENCODERS = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16LE": lambda text: ("\ufeff" + text).encode("utf-16-le"),
    "UTF-16BE": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "leading blank lines": lambda text: ("\n \n" + text).encode(),
}


class FileVariants(CommandCase):
    def get_results(self, name, **options):
        return [
            self.get_text(subcommand, name, *arguments, **options).replace(name, "FILE")
            for subcommand, *arguments in (["print"], ["get", "name"], ["convert", "--to", "json"], ["lint"])
        ]

    def test_each_variant_is_read_and_preserved(self):
        for kind, text in BASELINE_TEXTS.items():
            self.write_file("clean", text)
            expected = self.get_results("clean")
            for variant, encode in ENCODERS.items():
                with self.subTest(f"{kind}, {variant}"):
                    file = self.write_file(f"réglages 设置.{kind}", encode(text))
                    self.assertEqual(self.get_results(file.name), expected)
                    self.get_output("set", file.name, "name", "Åsa 😀")
                    self.assertEqual(file.read_bytes(), encode(text.replace("Zoë 李四", "Åsa 😀")))

    def test_utf_16_without_byte_order_mark_is_diagnosed(self):
        for text in BASELINE_TEXTS.values():
            self.assert_fails("UTF-16", "print", "-", input=text.encode("utf-16-le"))

    def test_locale_and_time_zone_have_no_effect(self):
        for locale, zone in [
            ("C", "Pacific/Kiritimati"),
            ("de_DE.UTF-8", "America/St_Johns"),
            ("tr_TR.ISO-8859-9", ""),
            ("none", "none"),
        ]:
            file = self.write_file("é", BASELINE_TEXTS["plist"])
            environment = os.environ | {"LC_ALL": locale, "LANG": locale, "TZ": zone}
            self.assertEqual(self.get_results("é", env=environment), self.get_results("é"))
            self.get_output("set", "é", "ratio", "1234.5", env=environment)
            self.get_output("set", "é", "when", "2024-03-01T02:00:00+01:00", env=environment)
            self.assertEqual(
                file.read_text("utf-8"), BASELINE_TEXTS["plist"].replace("0.25", "1234.5").replace("02-29T23:30", "03-01T01:00")
            )


if __name__ == "__main__":
    unittest.main()
