"""Failed writes: each run reports the cause and leaves the old file intact."""

import json
import os
import resource
import shutil
import signal
import subprocess
import unittest

from harness import CAROB, CommandCase, build_shop_archive, encode_binary

OLD = '{"list": [1], "name": "old"}'
WRITES = [
    ["set", "a", "name", "new"],
    ["insert", "a", "list.0", "0"],
    ["remove", "a", "name"],
    ["merge", "a", "a"],
    ["convert", "a", "--to", "xml", "-o", "a"],
    ["archive", "a", "-o", "a"],
    ["print", "a", "-o", "a"],
]
OUTPUTS = [
    ["print", "a"],
    ["get", "a", "name"],
    ["convert", "a", "--to", "binary"],
    ["archive", "a"],
    ["unarchive", "a"],
    ["graph", "a"],
    ["model", "a"],
    ["lint", "a"],
    ["diff", "a", "b"],
    ["set", "a", "name", "new", "-o", "-"],
    ["--help"],
]


class WriteErrors(CommandCase):
    def setUp(self):
        super().setUp()
        self.write_file("a", OLD)
        self.write_file("b", "{}")

    def test_full_device_is_an_error(self):
        with open("/dev/full", "wb") as full:
            for arguments in OUTPUTS:
                self.assert_fails("^<stdout>: No space", *arguments, stdout=full)
        self.assert_fails("^/dev/full: .*No space", "convert", "a", "--to", "xml", "-o", "/dev/full")

    def test_closed_pipe_terminates_silently(self):
        read_end, write_end = os.pipe()
        os.close(read_end)
        self.addCleanup(os.close, write_end)
        for arguments in OUTPUTS:
            self.assert_fails("^$", *arguments, stdout=write_end, restore_signals=False, status=-signal.SIGPIPE)

    def test_partial_write_preserves_the_old_file(self):
        self.assert_fails(
            "^a: .*too large",
            "set",
            "a",
            "name",
            "x" * 10000,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
        )

    def test_full_disk_preserves_the_old_file(self):
        def run_on_small_disk(script, *arguments):
            mounted = "mount -t tmpfs -o size=64k tmpfs disk && cd disk && " + script
            return subprocess.run(
                ["unshare", "--map-root-user", "--mount", "sh", "-c", mounted, "sh", *arguments],
                cwd=self.directory,
                capture_output=True,
                text=True,
            )

        (self.directory / "disk").mkdir()
        if not shutil.which("unshare") or run_on_small_disk("true").returncode != 0:
            self.skipTest("mounting is not allowed here")
        for arguments in WRITES:
            result = run_on_small_disk(
                'cp ../a . && ! head -c 99999 /dev/zero 2>/dev/null >filler && "$@"; echo $? $(ls -A); cat a', CAROB, *arguments
            )
            self.assertEqual((result.stdout, result.stderr), ("1 a filler\n" + OLD, "a: cannot write: No space left on device\n"))

    def test_permissions_are_respected(self):
        # Root keeps its user ID, so that it can execute the program, and drops the capabilities that bypass permissions.
        wrapper = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
        if wrapper and (not shutil.which("setpriv") or subprocess.run([*wrapper, "true"]).returncode != 0):
            self.skipTest("root cannot drop its privileges here")
        target = self.directory / "a"
        target.chmod(0o444)
        for arguments in WRITES:
            self.assert_fails("^a: cannot write: Permission denied\n$", *arguments, wrapper=wrapper)

        # In a read-only directory, a writable file is overwritten in place and no file can be created.
        target.chmod(0o644)
        self.directory.chmod(0o555)
        self.addCleanup(self.directory.chmod, 0o755)
        self.assert_fails("^new: cannot write: Permission denied\n$", "set", "a", "name", "new", "-o", "new", wrapper=wrapper)
        self.get_output("set", "a", "name", "new", wrapper=wrapper)
        self.assertEqual(target.read_text(), OLD.replace("old", "new"))

    def test_truncated_file_is_not_edited(self):
        xml = self.get_output("convert", "a", "--to", "xml")
        for content in (
            OLD.encode(),
            xml[:-10],
            encode_binary(json.loads(OLD)),
            build_shop_archive(),
            self.get_output("convert", "a", "--to", "xml", "--gzip"),
        ):
            for size in (9, len(content) // 2, len(content) - 1):
                self.write_file("truncated", content[:size])
                self.assert_fails("^truncated: ", "set", "truncated", "name", "new")
                self.assert_fails("^<stdin>: ", "merge", "a", "-", input=content[:size])


if __name__ == "__main__":
    unittest.main()
