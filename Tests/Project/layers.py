"""Includes point down the layers, each third-party library stays private to the layer that links it, and public
headers get along with other libraries' macros."""
import graphlib
import re
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ALLOWED_LAYERS = {
    "Runtime": {"Runtime"},
    "Foundation": {"Runtime", "Foundation"},
    "Archiving": {"Runtime", "Foundation", "Archiving"},
    "Notifications": {"Runtime", "Foundation", "Notifications"},
}
OWNERS = {"unicode": {"Foundation", "Apps"}, "zlib": {"Archiving"}, "simdjson": {"Archiving"},
          "uv": {"Notifications", "Apps"}, "nats": {"Apps"}, "CLI": {"Apps"}, "curl": {"Apps"}, "spdlog": {"Apps"},
          "openssl": {"Apps"}}
INCLUDE = re.compile(r'^\s*#\s*include\s*[<"]([^>"]+)[>"]', re.MULTILINE)


def is_allowed(file, header):
    """May `file`, a path from the top of the checkout, include `header`?"""
    layer = file.parts[0]
    parts = header.removesuffix(".h").split("/")
    if parts[0] in OWNERS:
        return layer in OWNERS[parts[0]] and "include" not in file.parts
    if parts[0] == "carob":
        return layer == "Apps" or parts[1] in ALLOWED_LAYERS[layer]
    return (ROOT / file.parent / header).resolve().is_relative_to(ROOT / layer)


def find_cycle(graph):
    """Returns the nodes of one cycle in `graph`, which maps each node to its successors, or None."""
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return None


def build_include_graph(source_directory, depth):
    """Maps each subdirectory, cut to `depth` levels, to the others whose private headers it includes."""
    graph = {}
    for path in source_directory.rglob("*.*"):
        includer = path.parent.relative_to(source_directory).parts[:depth]
        for header in INCLUDE.findall(path.read_text(encoding="utf-8")):
            for candidate in (path.parent / header, source_directory / header):
                if candidate.is_file():
                    included = candidate.resolve().parent.relative_to(source_directory).parts[:depth]
                    if included != includer:
                        graph.setdefault("/".join(includer), set()).add("/".join(included))
                    break
    return graph


class Layers(unittest.TestCase):
    def test_every_include_is_allowed(self):
        files = [path for layer in [*ALLOWED_LAYERS, "Apps"] for path in (ROOT / layer).rglob("*")
                 if path.suffix in (".h", ".cpp")]
        self.assertTrue(files)
        violations = [f"{path} includes {header}" for path in files
                  for header in INCLUDE.findall(path.read_text(encoding="utf-8"))
                  if not is_allowed(path.relative_to(ROOT), header)]
        self.assertEqual(violations, [])

    def test_subdirectories_form_no_include_cycle(self):
        directories = [path for layer in [*ALLOWED_LAYERS, "Apps"] for path in (ROOT / layer).glob("**/src")]
        self.assertTrue(directories)
        for directory in directories:
            for depth in (1, 2):
                self.assertIsNone(find_cycle(build_include_graph(directory, depth)), directory)

    def test_an_include_cycle_is_recognised(self):
        with tempfile.TemporaryDirectory() as name:
            directory = Path(name).resolve()
            for header, included in [("A/a.h", "B/b.h"), ("B/b.h", "../A/a.h")]:
                (directory / header).parent.mkdir()
                (directory / header).write_text(f'#include "{included}"\n', encoding="utf-8")
            self.assertEqual(set(find_cycle(build_include_graph(directory, 1))), {"A", "B"})

    def test_wrong_includes_are_recognised(self):
        for file, header in [("Runtime/src/A.cpp", "carob/Foundation/String.h"),
                             ("Archiving/src/A.cpp", "carob/Notifications.h"),
                             ("Foundation/src/A.cpp", "carob/carob.h"),
                             ("Foundation/src/A.cpp", "../../Archiving/src/B.h"),
                             ("Notifications/include/carob/A.h", "uv.h"),
                             ("Runtime/src/A.cpp", "unicode/ustring.h")]:
            self.assertFalse(is_allowed(Path(file), header), f"{file} includes {header}")


class PublicHeaders(unittest.TestCase):
    def setUp(self):
        paths = [path for layer in [*ALLOWED_LAYERS, "Apps"] for path in (ROOT / layer).glob("**/include/**/*.h")]
        self.assertTrue(paths)
        self.code = {path.name: re.sub(r'//.*|"[^"\n]*"', "", path.read_text(encoding="utf-8")) for path in paths}

    def matches(self, pattern):
        return [(name, found) for name, code in self.code.items() for found in re.findall(pattern, code)]

    def test_every_macro_has_the_prefix(self):
        self.assertEqual(self.matches(r"#\s*define\s+(?!CAROB_)(\w+)"), [])

    def test_no_name_is_one_that_qt_defines_as_a_macro(self):
        self.assertEqual(self.matches(r"\b(?:slots|signals|emit|foreach|forever)\b"), [])


if __name__ == "__main__":
    unittest.main()
