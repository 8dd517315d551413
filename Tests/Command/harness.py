"""Runs the built command in a temporary directory, and builds sample files."""

import os
import plistlib
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from plistlib import UID

CAROB = str(Path(os.environ["CAROB_BIN_DIR"]) / "carob")
CORPUS = Path(os.environ["CAROB_CORPUS_DIR"]).resolve()
IS_SANITIZED = b"__asan_init" in Path(CAROB).read_bytes()


class ArchiveBuilder:
    """Writes NSKeyedArchiver's format, record by record."""

    def __init__(self):
        self.objects = ["$null"]
        self.classes = {}

    def add(self, record):
        self.objects.append(record)
        return UID(len(self.objects) - 1)

    def add_object(self, name, /, **fields):
        if name not in self.classes:
            self.classes[name] = self.add({"$classname": name, "$classes": [name, "NSObject"]})
        return self.add({key.replace("NS_", "NS."): value for key, value in fields.items()} | {"$class": self.classes[name]})

    def add_array(self, *members, name="NSArray"):
        return self.add_object(name, NS_objects=list(members))

    def add_dictionary(self, **entries):
        return self.add_object("NSDictionary", NS_keys=[self.add(key) for key in entries], NS_objects=list(entries.values()))

    def __getitem__(self, uid):
        return self.objects[uid.data]

    def to_bytes(self, root):
        return encode_binary(
            {"$version": 100000, "$archiver": "NSKeyedArchiver", "$top": {"root": root}, "$objects": self.objects}
        )


def encode_binary(value):
    return plistlib.dumps(value, fmt=plistlib.FMT_BINARY, sort_keys=False)


def build_shop_archive():
    """Returns an archive of three orders by two customers. Each order refers back to the shop."""
    builder = ArchiveBuilder()
    root = builder.add_object("Shop", name=builder.add("Corner"), rating=builder.add(5), open=True)
    ada = builder.add_object("Customer", name=builder.add("Ada"), city=builder.add("Oslo"))
    bo = builder.add_object("Customer", name=builder.add("Bo"), city=builder.add("Lima"))
    builder[root]["orders"] = builder.add_array(
        *[builder.add_object("Order", total=total, by=by, shop=root) for total, by in [(10.0, ada), (20.5, bo), (30.0, ada)]]
    )
    builder[root]["site"] = builder.add_object(
        "NSURL",
        NS_base=builder.add_object("NSURL", NS_base=UID(0), NS_relative=builder.add("https://example.com/a/")),
        NS_relative=builder.add("b"),
    )
    builder[root]["since"] = builder.add_object("NSDate", NS_time=86400.0)
    return builder.to_bytes(root)


def build_chain_archive(length):
    builder = ArchiveBuilder()
    link = UID(0)
    for number in range(length):
        link = builder.add_object("Link", number=number, next=link)
    return builder.to_bytes(link)


class CommandCase(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.directory = Path(tempfile.mkdtemp(prefix="carob-command-"))
        self.addCleanup(shutil.rmtree, self.directory)

    def write_file(self, name, content):
        path = self.directory / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def run_carob(self, *arguments, status=0, input=b"", wrapper=(), **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 300} | options
        result = subprocess.run(
            [*wrapper, CAROB, *arguments],
            input=input.encode() if isinstance(input, str) else input,
            cwd=self.directory,
            **options,
        )
        self.assertEqual(result.returncode, status, f"{arguments}: {result.stderr}")
        return result

    def get_output(self, *arguments, **options):
        """Runs the command, asserts that standard error is empty, and returns standard output."""
        result = self.run_carob(*arguments, **options)
        self.assertEqual(result.stderr, b"")
        return result.stdout

    def get_text(self, *arguments, **options):
        return self.get_output(*arguments, **options).decode()

    def assert_fails(self, message, *arguments, status=1, **options):
        """Asserts that the command fails with a match for `message`, writes no output and changes no file."""

        def read_files():
            return {path: path.read_bytes() for path in self.directory.iterdir() if path.is_file()}

        original_value = read_files()
        result = self.run_carob(*arguments, status=status, **options)
        self.assertRegex(result.stderr.decode(), message)
        self.assertFalse(result.stdout)
        self.assertEqual(read_files(), original_value)
