"""Command lines for plutil and PlistBuddy, in the forms of public build scripts. A shell runs them through links."""

import datetime
import os
import plistlib
import shutil
import subprocess
import unittest
from typing import NamedTuple

from harness import CAROB, CORPUS, CommandCase, encode_binary

URL_TYPE = {"CFBundleURLSchemes": ["one", "two"]}
ENTITLEMENTS = {"com.apple.team": "A/B", "get-task-allow": True}
INFO = {
    "CFBundleName": "App",
    "CFBundleURLTypes": [URL_TYPE],
    "CFBundleVersion": "7",
    "Count": 3,
    "Created": datetime.datetime(2024, 3, 5, 6, 7, 8),
    "Entitlements": ENTITLEMENTS,
    "Icon": b"icon",
    "Scale": 1.5,
}
EXTRA = {"CFBundleName": "Other", "Added": [1]}


class Line(NamedTuple):
    """`changes` maps keys of Info.plist to their new values, or to None if they are removed."""

    script: str
    stdout: str = ""
    changes: dict = {}
    stderr: str = ""
    status: int = 0


def format_xml(value):
    return plistlib.dumps(value).decode()


def with_schemes(*schemes):
    return {"CFBundleURLTypes": [{"CFBundleURLSchemes": list(schemes)}]}


PLUTIL_LINES = [
    Line("plutil -lint Info.plist extra.plist", "Info.plist: OK\nextra.plist: OK\n"),
    Line("plutil -s Info.plist"),
    Line("echo '{\"a\": 1}' | plutil -lint -", stderr="<stdin>: (Unexpected character { at line 1)\n", status=1),
    Line("plutil -lint", stderr="No files specified.\n", status=1),
    Line(
        "plutil -lint absent Info.plist",
        "Info.plist: OK\n",
        stderr="absent: (The file “absent” couldn’t be opened because there is no such file.)\n",
        status=1,
    ),
    Line("plutil -convert binary1 Info.plist && head -c 8 Info.plist", "bplist00"),
    Line("plutil -convert xml1 -o - extra.plist", format_xml(EXTRA)),
    Line("plutil -convert json -e json extra.plist && cat extra.json", '{"CFBundleName":"Other","Added":[1]}'),
    Line("plutil -convert json -r - -o - < extra.plist", '{\n  "Added" : [\n    1\n  ],\n  "CFBundleName" : "Other"\n}'),
    Line("plutil -convert json Info.plist", stderr="Info.plist: Invalid object in plist for JSON format\n", status=1),
    Line("plutil -extract CFBundleVersion raw Info.plist", "7\n"),
    Line("plutil -extract 'Entitlements.com\\.apple\\.team' raw -expect string -n -o - Info.plist", "A/B"),
    Line("plutil -extract Created raw -o - -- Info.plist", "2024-03-05T06:07:08Z\n"),
    Line("plutil -extract Scale raw Info.plist", "1.500000\n"),
    Line("plutil -extract CFBundleURLTypes.0.CFBundleURLSchemes raw Info.plist", "2\n"),
    Line("echo '{\"a\": {\"k10\": 1, \"K9\": null}}' | plutil -extract a raw -", "K9\nk10\n"),
    Line("plutil -extract Entitlements xml1 -o out.plist Info.plist && cat out.plist", format_xml(ENTITLEMENTS)),
    Line("plutil -extract Entitlements json -o - Info.plist", '{"com.apple.team":"A\\/B","get-task-allow":true}'),
    Line(
        "plutil -extract Absent raw Info.plist",
        stderr="Info.plist: Could not extract value, error: No value at that key path or invalid key path: Absent\n",
        status=1,
    ),
    Line("plutil -type Scale Info.plist", "float\n"),
    Line('plutil -replace CFBundleVersion -string "1.10" Info.plist', changes={"CFBundleVersion": "1.10"}),
    Line("plutil -replace ITSAppUsesNonExemptEncryption -bool NO Info.plist", changes={"ITSAppUsesNonExemptEncryption": False}),
    Line("plutil -replace Count -integer -4 extra.plist -o - | head -c 8", "bplist00"),
    Line("plutil -insert UIDeviceFamily -json '[1, 2]' Info.plist", changes={"UIDeviceFamily": [1, 2]}),
    Line("plutil -insert Modes -xml '<array><string>a</string></array>' Info.plist", changes={"Modes": ["a"]}),
    Line("plutil -insert CFBundleURLTypes.0.CFBundleURLSchemes -string x -append Info.plist", changes=with_schemes("one", "two", "x")),
    Line("plutil -insert CFBundleURLTypes.0 -dictionary Info.plist", changes={"CFBundleURLTypes": [{}, URL_TYPE]}),
    Line("plutil -insert Count -integer 1 Info.plist", stderr="Info.plist: Value already exists at key path Count\n", status=1),
    Line("plutil -remove CFBundleURLTypes.0.CFBundleURLSchemes.0 Info.plist", changes=with_schemes("two")),
    Line("plutil -remove Absent Info.plist", stderr="Info.plist: No value to remove at key path Absent\n", status=1),
    Line("plutil -create xml1 new.plist && cat new.plist", format_xml({})),
    Line(
        "carob plutil -p Info.plist | tail -n 9",
        """  "Count" => 3
  "Created" => 2024-03-05 06:07:08 +0000
  "Entitlements" => {
    "com.apple.team" => "A/B"
    "get-task-allow" => true
  }
  "Icon" => {length = 4, bytes = 0x69636f6e}
  "Scale" => 1.5
}
""",
    ),
]

PLIST_BUDDY_LINES = [
    Line('PlistBuddy -c "Print CFBundleVersion" Info.plist', "7\n"),
    Line("carob PlistBuddy Info.plist -c 'print :Entitlements:com.apple.team'", "A/B\n"),
    Line("PlistBuddy -c 'Print :Scale' -c 'Print :Created' -c 'Print :Icon' Info.plist", "1.500000\nTue Mar 05 06:07:08 UTC 2024\nicon\n"),
    Line("cat Info.plist | PlistBuddy -x -c 'Print:Entitlements' /dev/stdin", format_xml(ENTITLEMENTS)),
    Line("PlistBuddy -c Print extra.plist", "Dict {\n    CFBundleName = Other\n    Added = Array {\n        1\n    }\n}\n"),
    Line("PlistBuddy -c 'Print :Absent' Info.plist", stderr='Print: Entry, ":Absent", Does Not Exist\n', status=1),
    Line("PlistBuddy -c \"Set :CFBundleName 'My App' \\\\'2\\\\'\" -c 'Set Count 4' Info.plist", changes={"CFBundleName": "My App '2'", "Count": 4}),
    Line('PlistBuddy -c "Set :CFBundleURLTypes:0:CFBundleURLSchemes:1 a:b" Info.plist', changes=with_schemes("one", "a:b")),
    Line(
        "PlistBuddy -c 'Set :New a' Info.plist || PlistBuddy -c 'Add :New string a b' Info.plist",
        changes={"New": "a b"},
        stderr='Set: Entry, ":New", Does Not Exist\n',
    ),
    Line("PlistBuddy -c 'Set :Entitlements x' Info.plist", stderr="Set: Cannot Perform Set On Containers\n", status=1),
    Line("PlistBuddy -c 'Set :Count many' Info.plist", "Unrecognized Integer Format\n"),
    Line("PlistBuddy -c 'Add :Security:Domains:a.b:Insecure bool YES' Info.plist", changes={"Security": {"Domains": {"a.b": {"Insecure": True}}}}),
    Line(
        "PlistBuddy -c \"Add ':a b' array\" -c \"Add ':a b:' string x\" -c 'Add :a\\ b:0 real 0.5' -c 'Add \":a b:9\" dict' Info.plist",
        changes={"a b": [0.5, "x", {}]},
    ),
    Line("PlistBuddy -c 'Add :When date Tue Mar 5 06:07:08 UTC 2024' Info.plist", changes={"When": INFO["Created"]}),
    Line(
        "PlistBuddy -c 'Add :Count integer 1' -c 'Delete :Icon' Info.plist",
        changes={"Icon": None},
        stderr='Add: ":Count" Entry Already Exists\n',
        status=1,
    ),
    Line("PlistBuddy -c 'Add:a string b' new.plist && cat new.plist", "File Doesn't Exist, Will Create: new.plist\n" + format_xml({"a": "b"})),
    Line("PlistBuddy -c 'Delete :Added' extra.plist && cat extra.plist", format_xml({"CFBundleName": "Other"})),
    Line("PlistBuddy -c 'Delete :Absent' Info.plist", stderr='Delete: Entry, ":Absent", Does Not Exist\n', status=1),
    Line(
        "PlistBuddy -c 'Copy :CFBundleURLTypes:0 :Copy' -c 'Delete :Copy:CFBundleURLSchemes:0' Info.plist",
        changes={"Copy": {"CFBundleURLSchemes": ["two"]}},
    ),
    Line("PlistBuddy -x -c 'Merge extra.plist' Info.plist", "Duplicate Entry Was Skipped: CFBundleName\n", {"Added": [1]}),
    Line("PlistBuddy -c 'Add :Extra dict' -c 'Merge extra.plist :Extra' Info.plist", changes={"Extra": EXTRA}),
    Line("printf text > t && PlistBuddy -c 'Import :Blob t' -c 'Import :CFBundleName t' Info.plist", changes={"Blob": b"text", "CFBundleName": "text"}),
    Line("PlistBuddy -c 'Clear dict' -c Save Info.plist", "Initializing Plist...\nSaving...\n", dict.fromkeys(INFO)),
    Line("PlistBuddy -c 'Delete :Count' -c Frobnicate Info.plist", "Unrecognized Command\n", status=1),
    Line("printf 'Set :Count 5\\nSave\\nSet :Count 6\\n' | PlistBuddy Info.plist", "Command: Command: Saving...\nCommand: Command: ", {"Count": 5}),
]


class DropInTools(CommandCase):
    def check_lines(self, lines):
        for name in ("carob", "plutil", "PlistBuddy"):
            (self.directory / name).symlink_to(CAROB)
        environment = os.environ | {"PATH": f"{self.directory}:{os.environ['PATH']}", "TZ": "UTC"}
        for line in lines:
            with self.subTest(line.script):
                info = self.write_file("Info.plist", format_xml(INFO))
                self.write_file("extra.plist", encode_binary(EXTRA))
                result = subprocess.run(line.script, shell=True, cwd=self.directory, env=environment, capture_output=True, encoding="utf-8", timeout=300)
                self.assertEqual((result.stdout, result.stderr, result.returncode), (line.stdout, line.stderr, line.status))
                expected = {key: value for key, value in (INFO | line.changes).items() if value is not None}
                self.assertEqual(format_xml(plistlib.loads(info.read_bytes())), format_xml(expected))

    def test_plutil(self):
        self.check_lines(PLUTIL_LINES)

    def test_plist_buddy(self):
        self.check_lines(PLIST_BUDDY_LINES)

    def test_edits_preserve_comments(self):
        text = "<plist><dict>\n  <!-- note -->\n  <key>b</key><string>1</string>\n  <key>a</key><true/>\n</dict></plist>"
        path = self.write_file("a.plist", text)
        self.get_output("PlistBuddy", "-c", "Set :b 2", path)
        self.get_output("plutil", "-replace", "a", "-bool", "false", path)
        self.assertEqual(path.read_text(), text.replace("1", "2").replace("true", "false"))

    def test_read_only_files_are_not_replaced(self):
        source = next((path for path in sorted(CORPUS.glob("bookmark/*")) if path.read_bytes().startswith(b"book")), None)
        if not source:
            self.skipTest("the corpus is not installed")
        shutil.copy(source, self.directory / "a")
        self.assert_fails("^a: .*read-only", "plutil", "-convert", "xml1", "a")
        self.assert_fails("^a: .*read-only", "PlistBuddy", "-c", "Add :b string c", "a")


if __name__ == "__main__":
    unittest.main()
