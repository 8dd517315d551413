"""Runs carob-roster and carob-watch as a user would. The argument names a test class."""

import json
import os
import plistlib
import queue
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
import unittest
from pathlib import Path

BIN = Path(os.environ["CAROB_BIN_DIR"])
TIMEOUT = 60
STUDENTS = [
    "李四|23|li@example.org|chess|91.5|Tsinghua",
    "张三|18|-||-|-",
    "Zoë|20|-|choir,rowing|-|Leiden",
    "Ada|19|-||-|Tsinghua",
]


class Sample(unittest.TestCase):
    def setUp(self):
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.archive = self.directory / "roster.plist"

    def roster(self, *arguments, typed="", status=0):
        done = subprocess.run([BIN / "carob-roster", *arguments], input=typed, capture_output=True, encoding="utf-8",
                              cwd=self.directory, timeout=TIMEOUT,
                              env={**os.environ, "TMPDIR": str(self.directory), "XDG_STATE_HOME": str(self.directory)})
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def start(self, *command):
        """Returns the process, and a function that gives its next line of output or error."""
        process = self.enterContext(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                                     stderr=subprocess.STDOUT, encoding="utf-8", bufsize=1))
        lines = queue.Queue()
        reader = threading.Thread(target=lambda: [lines.put(line.rstrip("\n")) for line in process.stdout])
        reader.start()
        self.addCleanup(reader.join)
        self.addCleanup(process.kill)
        return process, lambda: lines.get(timeout=TIMEOUT)


class Tour(Sample):
    def test_tells_what_each_layer_did(self):
        lines = self.roster().stdout.splitlines()
        self.assertEqual(lines[:6], [
            "loaded 3 students",
            "observed: students.@count 3 -> 4",
            "observed: Ada's age 18 -> 19",
            "observed: Ada's school.name nil -> Tsinghua",
            'the registrar, on the main thread, enrolled ["Ada"]',
            'the library, on a worker thread, enrolled ["Ada"]'])
        self.assertEqual(lines[7:9], ["reloaded 4 students, the same as were saved", "  李四, 23, Tsinghua"])
        self.assertIn("loaded 4 students", self.roster(lines[6].removeprefix("saved ")).stdout)

    def test_reads_json_as_editors_save_it(self):
        text = '[\r\n{"name": "王五", "age": 30}\r\n]\r\n'
        for encoding in "utf-8", "utf-8-sig", "utf-16":
            (self.directory / "in.json").write_bytes(text.encode(encoding))
            self.assertIn("  王五, 30\n", self.roster("in.json").stdout)

    def test_a_name_cannot_control_the_terminal(self):
        (self.directory / "in.json").write_text(json.dumps([{"name": "a\x1b[2J\nb"}]))
        self.assertIn("  a\\u001b[2J\\nb, 18\n", self.roster("in.json").stdout)

    def test_names_a_bad_file_and_writes_nothing(self):
        self.roster("--save", self.archive)
        contents = {"empty": b"", "cut.json": b'[{"name": "Li", "ag', "cut.plist": self.archive.read_bytes()[:200],
                    "old.json": b'[{"name": "Li", "age": "old"}]', "null.json": b"[null]"}
        causes = {"missing": "No such file", "empty": "empty", "old.json": "[0].age", "null.json": "null"}
        for name in ["missing", *contents]:
            if name in contents:
                (self.directory / name).write_bytes(contents[name])
            done = self.roster(name, "--save", "out.plist", status=1)
            self.assertIn(causes.get(name, " "), done.stderr.partition(name + ":")[2])
            self.assertEqual(done.stdout, "")
            self.assertFalse((self.directory / "out.plist").exists())


class Plistlib(Sample):
    def test_decodes_the_students(self):
        self.roster("--save", self.archive)
        archive = plistlib.loads(self.archive.read_bytes())

        def decode(value):
            value = archive["$objects"][value.data] if isinstance(value, plistlib.UID) else value
            if not isinstance(value, dict):
                return None if value == "$null" else value
            if "NS.objects" in value:
                elements = [decode(element) for element in value["NS.objects"]]
                return dict(zip(map(decode, value["NS.keys"]), elements)) if "NS.keys" in value else elements
            return {key: decode(field) for key, field in value.items()}

        students = decode(archive["$top"]["root"])["students"]
        self.assertEqual(archive["$archiver"], "NSKeyedArchiver")
        self.assertEqual(students[0]["$class"]["$classname"], "Student")
        self.assertEqual(STUDENTS, ["|".join([s["name"], str(s["age"]), s.get("email") or "-", ",".join(s["tags"]),
                                              str(s["scores"].get("math", "-")),
                                              s["school"]["name"] if s.get("school") else "-"]) for s in students])


class GNUstep(Sample):
    def test_decodes_the_students(self):
        def flags(kind):
            return subprocess.check_output(["gnustep-config", kind], text=True).split()

        subprocess.run([os.environ["CAROB_GNUSTEP_CC"], "-std=gnu11", *flags("--objc-flags"), Path(__file__).resolve().with_name("ReadRoster.m"),
                        "-o", "reader", *flags("--base-libs")], cwd=self.directory, check=True)
        self.roster("--save", self.archive)
        printed = subprocess.check_output([self.directory / "reader", self.archive], encoding="utf-8")
        self.assertEqual(printed.splitlines(), [*STUDENTS, "one school"])


class Prompt(Sample):
    def test_edits_queries_undoes_and_keeps_the_result(self):
        (self.directory / "in.json").write_text('[{"name": "Li", "age": 30}, {"name": "Wang"}]')
        typed = ['import in.json', 'add Ada Byron', 'edit 3 {"age": 36, "tags": ["maths"]}', 'remove 1',
                 'find age > 20', 'undo', 'undo', 'list', 'redo', 'export out.json']
        self.assertEqual(self.roster("--edit", self.archive, typed="\r\n".join(typed)).stdout.splitlines(), [
            "2. Ada Byron, 36", "undid remove 1", "undid " + typed[2], "1. Li, 30", "2. Wang, 18", "3. Ada Byron, 18",
            "redid " + typed[2]])
        self.assertEqual(json.loads((self.directory / "out.json").read_text())[2]["tags"], ["maths"])
        self.assertEqual(self.roster("--edit", self.archive, typed="find 'maths' IN tags\nquit\nlist\n").stdout,
                         "3. Ada Byron, 36\n")

    def test_a_bad_command_changes_nothing(self):
        typed = 'add Li\nedit 1 {"name": "X", "age": "old"}\nremove 2\nfind age >\nfly\nlist\nundo\nundo\n'
        done = self.roster("--edit", self.archive, typed=typed, status=1)
        self.assertEqual(done.stdout.splitlines(), ["1. Li, 18", "undid add Li", "nothing to undo"])
        self.assertEqual(len(done.stderr.splitlines()), 4)

    def test_saves_when_its_reader_has_gone(self):
        reading, writing = os.pipe()
        os.close(reading)
        self.addCleanup(os.close, writing)
        done = subprocess.run([BIN / "carob-roster", "--edit", self.archive], input=b"add Li\nlist\nadd Wang\n",
                              stdout=writing, stderr=subprocess.PIPE, timeout=TIMEOUT)
        self.assertEqual((done.returncode, done.stderr), (1, b"carob-roster: cannot write to standard output\n"))
        self.assertEqual(self.roster("--edit", self.archive, typed="list").stdout, "1. Li, 18\n")

    def test_says_once_that_it_cannot_save(self):
        done = self.roster("--edit", "absent/roster.plist", typed="add Li", status=1)
        self.assertRegex(done.stderr, "^carob-roster: .*absent/roster.plist: cannot write: .*\n$")

    def test_refuses_an_archive_with_a_null_student(self):
        self.roster("--save", self.archive)
        archive = plistlib.loads(self.archive.read_bytes())
        records = archive["$objects"]
        records[records[archive["$top"]["root"].data]["students"].data]["NS.objects"][1] = plistlib.UID(0)
        self.archive.write_bytes(plistlib.dumps(archive, fmt=plistlib.FMT_BINARY))
        self.assertIn("students[1]", self.roster("--edit", self.archive, typed="list", status=1).stderr)

    def test_saves_while_it_waits_and_on_a_signal(self):
        process, line = self.start(BIN / "carob-roster", "--edit", self.archive)
        process.stdin.write("add Li\n")
        deadline = time.monotonic() + TIMEOUT
        while not self.archive.exists():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.05)
        process.stdin.write("add Wang\nfind name == 'Wang'\n")
        self.assertEqual(line(), "2. Wang, 18")
        process.send_signal(signal.SIGTERM)
        self.assertEqual(process.wait(TIMEOUT), 0)
        self.assertEqual(self.roster("--edit", self.archive, typed="list").stdout, "1. Li, 18\n2. Wang, 18\n")


class Watch(Sample):
    def test_prints_only_what_changed_since_the_last_good_file(self):
        config = self.directory / "config"

        def save(contents):
            (self.directory / "next").write_bytes(contents)
            os.replace(self.directory / "next", config)

        save(b'{"port": 1, "name": "a", "limits": {"low": 1, "high": 2}}')
        process, line = self.start(BIN / "carob-watch", config)
        self.assertEqual(line(), f"watching {config}")
        save(b'{"port": 2, "name": "a", "limits": {"low": 1, "high": 3}}')
        self.assertEqual([line(), line()], ["port: 1 -> 2", "limits.high: 2 -> 3"])
        for broken in b'{"port": 5, "na', b'{"port": "five"}', b"":
            save(broken)
            self.assertRegex(line(), "config: .*keeping the last good config")
        save(plistlib.dumps({"port": 2, "name": "b", "limits": {"high": 3}}))
        self.assertEqual([line(), line()], ['name: "a" -> "b"', "limits.low: 1 -> (unset)"])
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(TIMEOUT), 0)

    def test_names_a_missing_file(self):
        process, line = self.start(BIN / "carob-watch", self.directory / "missing")
        self.assertIn("missing: cannot read", line())
        self.assertEqual(process.wait(TIMEOUT), 1)


if __name__ == "__main__":
    if sys.argv[1:] == ["GNUstep"] and not shutil.which("gnustep-config"):
        sys.exit(77)
    unittest.main()
