"""Runs gdb on Debuggee.cpp, live and from a core file, and checks what the auto-loaded printers show.
Usage: gdb_printers.py DEBUGGEE"""
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

DEBUGGEE = Path(sys.argv.pop(1)).resolve()

# The output for each expression, in which `*` matches any text.
EXPECTED_OUTPUT = {
    "shortText": '"Carob"',
    "longText": '"清华 \\"quoted\\"\\n"',
    "editable": '"a mutable text"',
    "date": '2024-02-29T12:30:00.500000Z',
    "nil": 'nil',
    "cls": 'class Person',
    "selector": 'selector greet',
    "range": '{location = 1, length = 2}',
    "numbers": 'Array of 8 = {-5, 7, 2.5, 0.25, true, 1e+300, -9223372036854775808, -12.34}',
    "values": 'Array of 7 = {null, Set of 0, Data of 2 <6162>, URL "https://example.org/a", '
        'UUID 12345678-*-ABCDEF012345, IndexSet {1, 4-5}, IndexPath [3, 1]}',
    "table": 'MutableDictionary of 2 = {["b"] = OrderedSet of 1 = {2}, '
        '["c"] = CountedSet of 1 = {["x"] = 2}}',
    "measures": 'Array of 3 = {Locale "de_DE", 2.5 "m", 2024-02-29T*Z/2024-02-29T*Z}',
    "cycle": 'MutableArray of 1 = {MutableArray of 1 {...}}',
    "person": 'Person 0x* = {name = "Li", age = 23, '
        'partner = Student 0x* = {<school::Serial> = *serial = 7*}, name = "Li", age = 23, '
        'partner = Person 0x* {...}, grades = std::vector of length 2* = {90, 85}, '
        'note = "private"}}',
    "*person": 'Person 0x* = {name = "Li", age = 23, *',
    "person->age": '23',
    "student->note": '"private"',
    "student->partner->name": '"Li"',
    "weak": 'weak Person 0x* = {name = "Li", *',
    "expired": 'nil (expired)',
    "built": 'Point 0x* = {x = 1.5}',
    "*(carob::Id*)&garbage": '*word_ = 4096*',
}


def run_gdb(commands, *files):
    """Forbids calls into the program, and trusts the scripts in the build tree."""
    settings = [f"add-auto-load-safe-path {DEBUGGEE.parents[1]}", "set may-call-functions off", "set width 0",
                "set debuginfod enabled off", "set disable-randomization off"]
    arguments = [argument for setting in settings for argument in ("-iex", setting)]
    arguments += [argument for command in commands for argument in ("-ex", command)]
    return subprocess.run(["gdb", "-nx", "-batch", *arguments, *files], stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, encoding="utf-8", env={**os.environ, "LC_ALL": "C.UTF-8"},
                          timeout=300).stdout


def list_print_commands():
    commands = ["frame function main"]
    for expression in EXPECTED_OUTPUT:
        commands += [f"echo <{expression}>", f"output {expression}", "echo \\n"]
    return commands


@unittest.skipUnless(shutil.which("gdb"), "gdb is not installed")
class GdbPrinters(unittest.TestCase):
    def check_output(self, output):
        self.assertNotIn("Python Exception", output)
        for expression, expected in EXPECTED_OUTPUT.items():
            pattern = re.escape(f"<{expression}>") + ".*".join(map(re.escape, expected.split("*")))
            self.assertTrue(re.search(f"^{pattern}$", output, re.MULTILINE),
                            f"expected {expected} for {expression}, but gdb printed:\n{output}")

    def test_live_process_and_core_file(self):
        # A sanitizer reserves terabytes of address space, which gcore would write.
        is_sanitized = re.search(rb"__[at]san_init", DEBUGGEE.read_bytes())
        with tempfile.TemporaryDirectory() as directory:
            core_file = Path(directory, "core")
            dump_commands = [] if is_sanitized else [f"gcore {core_file}"]
            self.check_output(run_gdb(["break stopInDebugger", "run", *list_print_commands(), *dump_commands, "kill"],
                                      DEBUGGEE))
            if not is_sanitized:
                self.check_output(run_gdb(list_print_commands(), DEBUGGEE, core_file))


if __name__ == "__main__":
    unittest.main()
