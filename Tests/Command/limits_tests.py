"""Every subcommand rejects hostile files within 1 GiB of address space, and reports the cause."""

import gzip
import re
import resource
import struct
import unittest

from harness import IS_SANITIZED, ArchiveBuilder, CommandCase, encode_binary

SUBCOMMANDS = [
    ("unarchive", "FILE"),
    ("archive", "FILE"),
    ("convert", "FILE", "--to", "xml"),
    ("model", "FILE"),
    ("print", "FILE"),
    ("get", "FILE", "0"),
    ("diff", "valid", "FILE"),
    ("lint", "FILE"),
    ("graph", "FILE"),
    ("set", "FILE", "0", "x"),
    ("insert", "FILE", "0", "x"),
    ("remove", "FILE", "0"),
    ("merge", "FILE", "valid"),
    ("merge", "valid", "FILE"),
    ("plutil", "-convert", "xml1", "FILE"),
    ("find", "x", "FILE"),
]


def limit_memory():
    if not IS_SANITIZED:  # Sanitizers reserve terabytes of address space at startup.
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


def build_binary_file(*objects):
    """Returns a binary property list with one-byte references and offsets. The first object is the root."""
    body, table = b"bplist00", b""
    for stored in objects:
        table += bytes([len(body)])
        body += stored
    return body + table + struct.pack(">6xBBQQQ", 1, 1, len(objects), 0, len(body))


class Limits(CommandCase):
    def assert_every_subcommand_fails(self, cause, content, *options):
        self.write_file("FILE", content)
        self.write_file("valid", "{a = b;}")
        for arguments in SUBCOMMANDS:
            with self.subTest(arguments):
                accepted_options = () if arguments[0] == "plutil" else options
                self.assert_fails(f"FILE.*{cause}", *arguments, *accepted_options, preexec_fn=limit_memory)

    def test_every_reading_subcommand_is_covered(self):
        listed = set(re.findall(r"^  ([a-z]+)  +[A-Z]", self.get_text("--help"), re.MULTILINE))
        self.assertEqual(listed - {"manual", "completion", "call"}, {arguments[0] for arguments in SUBCOMMANDS})

    def test_two_million_nested_arrays(self):
        for opening, closing in ("<array>", "</array>"), ("(", ")"), ("[", "]"):
            self.assert_every_subcommand_fails("maxDepth", opening * 2_000_000 + closing * 2_000_000)

    def test_exponential_sharing(self):
        levels = [bytes([0xA2, below, below]) for below in range(1, 61)]
        self.assert_every_subcommand_fails("maxExpandedSize", build_binary_file(*levels, b"\x09"))

    def test_cyclic_array(self):
        self.assert_every_subcommand_fails("holds itself", build_binary_file(b"\xa1\x00"))

    def test_oversized_element_count(self):
        self.assert_every_subcommand_fails(f"a count of {1 << 40}", build_binary_file(b"\xaf\x13" + struct.pack(">Q", 1 << 40)))

    def test_gzip_bomb(self):
        bomb = gzip.compress(b" " * (1 << 20)) * 4096
        self.assert_every_subcommand_fails("maxDecompressedSize", bomb, "--max-size", "1MB")
        # Reaching the default limit takes a second, and every subcommand has the same default.
        self.assert_fails("FILE.*maxDecompressedSize", "print", "FILE", preexec_fn=limit_memory)


class NestedLimits(CommandCase):
    """The options apply to a file in a data value, in queries and edits."""

    COMMANDS = [
        "get list blob.items --to xml",
        "get archive blob.items --raw",
        "set list blob.items.*.key new",
        "remove archive blob.items --where key=='old'",
        "merge valid list --from blob.items.0",
    ]

    def write_containers(self, nested_file):
        builder = ArchiveBuilder()
        self.write_file("valid", "{a = b;}")
        self.write_file("list", encode_binary({"blob": nested_file}))
        self.write_file("archive", builder.to_bytes(builder.add_dictionary(blob=builder.add(nested_file))))

    def check_commands(self, limit_name, rejecting_options, accepting_options):
        for command in self.COMMANDS:
            with self.subTest(command):
                arguments = [*command.split(), "-o", "-"]
                self.assert_fails(limit_name, *arguments, *rejecting_options)
                self.get_output(*arguments, *accepting_options)

    def test_max_size(self):
        self.write_containers(gzip.compress(encode_binary({"items": [{"key": "old"}], "padding": "x" * 100_000})))
        self.check_commands("see --max-size", ["--max-size", "1KB"], ["--max-size", "1MB"])

    def test_max_depth(self):
        self.write_containers(encode_binary({"items": [{"key": "old"}], "padding": [[[[[[[[[[0]]]]]]]]]]}))
        self.check_commands("see --max-depth", ["--max-depth", "8"], ["--max-depth", "20"])


if __name__ == "__main__":
    unittest.main()
