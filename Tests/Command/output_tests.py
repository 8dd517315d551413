"""Output files: locking, standard output by name, and bind mounts."""

import fcntl
import json
import os
import shutil
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor

from harness import CAROB, CommandCase


class Locking(CommandCase):
    def test_concurrent_updates_through_any_path_are_all_stored(self):
        target = self.write_file("f", "{}")
        (self.directory / "link").symlink_to("f")
        commands = []
        for index in range(8):
            other = self.write_file(f"other{index}", json.dumps({f"merged{index}": "1"}))
            commands += [
                ["set", "f", f"dot{index}", "1", "-o", "./f"],
                ["set", "link", f"link{index}", "1", "-o", target],
                ["merge", other, "f", "-o", "link"],
                ["convert", "./f", "--to", "json", "-o", "f"],
            ]
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(lambda arguments: self.get_output(*arguments), commands))
        self.assertEqual(
            json.loads(target.read_bytes()).keys(),
            {f"{prefix}{index}" for prefix in ("dot", "link", "merged") for index in range(8)},
        )

    def test_flock_on_the_directory_does_not_block_an_edit(self):
        target = self.write_file("a.json", '{"a": 1}')
        descriptor = os.open(self.directory, os.O_RDONLY)
        self.addCleanup(os.close, descriptor)
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        self.get_output("set", "a.json", "a", "3", timeout=20)
        self.assertEqual(target.read_text(), '{"a": 3}')


class Destinations(CommandCase):
    def test_standard_output_by_name_is_appended_to(self):
        self.write_file("a", "[1]")
        for name in ("/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"):
            log = self.write_file("log", "first\n")
            with open(log, "ab") as stream:
                self.get_output("convert", "a", "--to", "json", "--compact", "-o", name, stdout=stream)
                self.get_output("set", "a", "0", "2", "-o", name, stdout=stream)
            self.assertEqual(log.read_text(), "first\n[1]\n[2]")

    def test_bind_mounted_file_is_saved(self):
        def run_with_bind_mount(*command):
            return subprocess.run(
                ["unshare", "--map-root-user", "--mount", "sh", "-c", 'mount --bind source target && "$@"', "sh", *command],
                cwd=self.directory,
                capture_output=True,
                text=True,
            )

        source = self.write_file("source", '{"a": "a long value"}')
        self.write_file("target", "")
        if not shutil.which("unshare") or run_with_bind_mount("true").returncode != 0:
            self.skipTest("mounting is not allowed here")
        self.assertEqual(run_with_bind_mount(CAROB, "set", "target", "a", "b").stderr, "")
        self.assertEqual(source.read_text(), '{"a": "b"}')


if __name__ == "__main__":
    unittest.main()
