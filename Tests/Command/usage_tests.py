"""Behaviour common to all subcommands: messages, exit statuses, terminals, pipes and help."""

import os
import pty
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from harness import CAROB, CommandCase, build_shop_archive

SUBCOMMANDS = "unarchive archive convert print get set insert remove merge diff lint graph model".split()


class BadInput(CommandCase):
    def test_missing_empty_and_truncated_files_are_diagnosed(self):
        self.write_file("empty", b"")
        self.write_file("truncated", build_shop_archive()[:-9])
        self.write_file("truncated.json", '{"a": [1, ')
        self.write_file("good", "{}")
        for arguments in (
            ["unarchive"],
            ["unarchive", "--plain"],
            ["archive"],
            ["convert", "--to", "xml"],
            ["print"],
            ["graph"],
            ["model"],
            ["get", "a"],
            ["set", "a", "1"],
            ["remove", "a"],
            ["merge", "good"],
            ["diff", "good"],
        ):
            for name in ("absent", "empty", "truncated", "truncated.json"):
                self.assert_fails(f"^{name}: .+\n$", arguments[0], name, *arguments[1:], "-o", "out")

    def test_unsupported_formats_are_identified(self):
        for start, name in [
            (b"\x04\x0bstreamtyped", "typedstream"),
            (b"NIBArchive", "NIB"),
            (b"PK\3\4", "(?i)zip"),
            (b"SQLite format 3\0", "SQLite"),
        ]:
            self.assert_fails(name, "print", "-", input=start + bytes(50))

    def test_messages_escape_control_characters(self):
        self.assert_fails(r"^a\\u001b\[2J\\xff: ", "print", b"a\x1b[2J\xff")

    def test_messages_suggest_a_correction(self):
        self.write_file("a", '{"n": 1}')
        self.write_file("deep", "[" * 600 + "]" * 600)
        self.assert_fails("no option -.5; put -- before", "set", "a", "n", "-.5", status=2)
        self.assert_fails(r"a: Hello: no such key; .*write 'Hello\\\. World'", "set", "a", "Hello. World", "x")
        for subcommand in ("print", "lint", "model"):
            self.assert_fails("512.*--max-depth", subcommand, "deep")
            self.assert_fails("line 1.*--max-depth", subcommand, "-", "--max-depth", "1", input="[[1]]")
        self.assertIn("Model", self.get_text("model", "deep", "--max-depth", "600"))

    def test_bad_usage_has_its_own_status(self):
        for message, arguments in [
            ("Usage", []),
            ("'open' is not a subcommand", ["open", "a"]),
            ("FILE", ["print"]),
            ("--to", ["convert", "a"]),
            ("yaml", ["convert", "a", "--to", "yaml"]),
            ("--nope", ["lint", "a", "--nope"]),
            ("standard input", ["diff", "-", "-"]),
            ("empty", ["set", "a", "b", "c", "-o", ""]),
            ("KEYPATH: .*empty", ["remove", "a", ""]),
            ("--max-depth", ["lint", "a", "--max-depth", "-1"]),
            ("a b", ["model", self.write_file("a", "{}"), "--name", "a b"]),
        ]:
            self.assert_fails(message, *arguments, status=2)


class Streams(CommandCase):
    def open_terminal(self):
        descriptors = pty.openpty()
        for descriptor in descriptors:
            self.addCleanup(os.close, descriptor)
        return descriptors

    def test_terminal_gets_colour_but_no_binary(self):
        controller, device = self.open_terminal()
        self.assert_fails("binary", "convert", "-", "--to", "binary", input="[1]", stdout=device, status=2)
        environment = {name: value for name, value in os.environ.items() if name not in ("NO_COLOR", "TERM")}
        self.get_output("print", "-", input="true", stdout=device, env=environment)
        self.assertTrue(os.read(controller, 100).startswith(b"\x1b[35mtrue"))

    def test_slow_work_shows_progress_on_a_terminal(self):
        controller, device = self.open_terminal()
        os.mkfifo(self.directory / "slow")
        options = {"cwd": self.directory, "env": os.environ | {"TERM": "xterm"}, "stdout": subprocess.PIPE, "stderr": device}
        with subprocess.Popen([CAROB, "get", "slow", "0"], **options) as process:
            with open(self.directory / "slow", "w") as slow:
                self.assertIn(b"Reading slow", os.read(controller, 100))
                slow.write("[7]")
            self.assertEqual(process.stdout.read(), b"7\n")


class Call(CommandCase):
    def test_arguments_and_status_pass_through(self):
        command = [shutil.copy(CAROB, self.directory), "call", "--help", "a b"]
        self.write_file("carob-call", '#!/bin/sh\nprintf "[%s]" "$@"\nexit 3\n').chmod(0o755)
        result = subprocess.run(command, stdout=subprocess.PIPE, timeout=300)
        self.assertEqual((result.stdout, result.returncode), (b"[--help][a b]", 3))


class Documentation(CommandCase):
    def test_help_and_manual_cover_every_subcommand(self):
        self.assertRegex(self.get_text("--version"), r"^carob \d+\.\d+\.\d+\n$")
        overview, manual = self.get_text("--help"), self.get_text("manual").replace("\\-", "-")
        for subcommand in SUBCOMMANDS:
            self.assertIn(f"  {subcommand} ", overview)
            help = self.get_text(subcommand, "--help")
            self.assertEqual(self.get_text("help", subcommand), help)
            self.assertIn("--max-size", help)
            self.assertRegex(help, r"Examples:\n  .*carob " + subcommand)
            section = manual.split(f".SS carob {subcommand} ")[1].split(".SS")[0]
            for option in set(re.findall(r"--[a-z-]+", help)) - {"--help"}:
                self.assertIn(option, section)

    def test_bash_completes_subcommands_options_and_choices(self):
        def complete(*arguments):
            script = self.get_text("completion") + 'COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _carob; echo "${COMPREPLY[@]}"'
            return subprocess.check_output(["bash", "-c", script, "bash", "carob", *arguments], text=True).split()

        self.assertEqual(complete("un"), ["unarchive"])
        self.assertEqual(complete("get", "file", "--w"), ["--where"])
        self.assertEqual(complete("archive", "--to", ""), ["binary", "xml"])
        self.assertEqual(complete("print", ""), [])


class Startup(CommandCase):
    def list_loaded_libraries(self, *arguments):
        log = self.run_carob(*arguments, env=os.environ | {"LD_DEBUG": "files"}).stderr.decode()
        return set(re.findall(r"file=(?:\S*/)?(lib[\w+-]+)\.so", log))

    def test_static_command_loads_simdjson_only_for_json(self):
        self.write_file("list", "<plist><real>0.5</real></plist>")
        self.write_file("list.json", "[0.5, 1e-300, true, null]")
        libraries = self.list_loaded_libraries("convert", "list", "--to", "xml")
        if b"cannot load %s: %s" in Path(CAROB).read_bytes():  # Only the static command has this message.
            self.assertLessEqual(libraries, {"libc", "libm", "libdl", "libpthread"})
        else:
            self.assertIn("libicuuc", libraries)
        self.assertIn("libsimdjson", self.list_loaded_libraries("convert", "list.json", "--to", "json"))


if __name__ == "__main__":
    unittest.main()
