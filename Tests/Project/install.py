"""Each way to depend on Carob builds and runs the README's program outside the checkout."""
import http.server
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import threading
import unittest
from pathlib import Path

import examples

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["CAROB_BUILD_DIR"])
CXX = os.environ["CXX"]
CORPUS = Path(os.environ["CAROB_CORPUS_DIR"])
EXAMPLES = CORPUS.parent / "examples"
RUNTIME_PROGRAM = """#include <carob/Runtime.h>
#include <iostream>
int main() { std::cout << carob::Class::of<carob::Proxy>().name(); }
"""


def call(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    if result.returncode != 0:
        raise AssertionError(f"{shlex.join(map(str, command))} failed:\n{result.stdout}{result.stderr}")
    return result.stdout


class FeedHandler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.wfile.write(b'HTTP/1.0 200 OK\r\n\r\n[{"title": "Walden"}]')


class Case(unittest.TestCase):
    def setUp(self):
        self.directory = Path(tempfile.mkdtemp(prefix="carob-install-"))
        self.addCleanup(shutil.rmtree, self.directory)
        self.programs = self.directory / "programs"
        self.programs.mkdir()
        self.expected = {}
        self.add_program("readme", *next(examples.programs(ROOT / "README.md")))

    def add_program(self, name, source, output, *arguments):
        (self.programs / f"{name}.cpp").write_text(source, encoding="utf-8")
        self.expected[name] = output, *arguments

    def add_example(self, name, *arguments):
        self.add_program(name, (EXAMPLES / f"{name}.cpp").read_text(encoding="utf-8"), "ok\n", *arguments)

    def install_and_move(self, build):
        call("cmake", "--install", build, "--prefix", self.directory / "prefix")
        return (self.directory / "prefix").rename(self.directory / "moved")

    def consume(self, *options):
        build = Path(tempfile.mkdtemp(dir=self.directory))
        call("cmake", "-S", ROOT / "Tests/Project/Consumer", "-B", build, "-G", "Ninja",
             f"-DPROGRAMS_DIR={self.programs}", *options)
        call("cmake", "--build", build, "-j", "2", "--target", *self.expected)
        for name, expected in self.expected.items():
            examples.run(build / name, *expected)
        return build

    def check_command(self, prefix):
        self.assertEqual(call(prefix / "bin/carob", "get", "-", "a", input="{a = b;}"), "b\n")
        self.assertEqual(call(prefix / "libexec/carob/drop-in/plutil", "-extract", "a", "raw", "-", input="{a = b;}"), "b\n")
        self.assertIn("SELECTOR", call(prefix / "bin/carob", "call", "--help"))


class FindPackage(Case):
    def test_a_moved_prefix_serves_both_compilers(self):
        prefix = self.install_and_move(BUILD)
        if EXAMPLES.exists():
            self.add_example("front_door", CORPUS / "archives/corelibs--NSKeyedUnarchiver-ComplexTest.plist")
            self.add_example("object_store", "library.store")
        self.consume(f"-DCMAKE_PREFIX_PATH={prefix}", f"--toolchain={ROOT}/cmake/ClangToolchain.cmake")
        if EXAMPLES.exists():
            self.add_example("plain_types")
            self.add_example("app_services", "--url", self.serve_feed(), "--socket-path", "control")
        self.consume(f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCMAKE_CXX_COMPILER={CXX}")
        self.check_command(prefix)
        self.check_starter(prefix)

    def serve_feed(self):
        server = self.enterContext(http.server.HTTPServer(("127.0.0.1", 0), FeedHandler))
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        self.addCleanup(server.shutdown)
        return f"http://127.0.0.1:{server.server_port}/"

    def check_starter(self, prefix):
        starter = shutil.copytree(ROOT / "Apps/Samples/Starter", self.directory / "starter")
        call("cmake", "-S", starter, "-B", starter / "build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
        call("cmake", "--build", starter / "build")
        launches = [call(starter / "build/starter", cwd=starter) for _ in range(2)]
        self.assertEqual(launches, ["launch 1\n", "launch 2\n"])


class PkgConfig(Case):
    def test_its_flags_compile_and_link(self):
        modules = next(self.install_and_move(BUILD).rglob("carob.pc")).parent
        flags = call("pkg-config", "--cflags", "--libs", "carob", env=os.environ | {"PKG_CONFIG_PATH": str(modules)})
        call(CXX, "-std=c++23", self.programs / "readme.cpp", "-o", self.directory / "readme", *shlex.split(flags),
             f"-Wl,-rpath,{modules.parent}")
        examples.run(self.directory / "readme", *self.expected["readme"])


@unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "needs Debian's packaging tools")
class DebianPackage(Case):
    def test_apt_installs_it(self):
        call("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.directory, cwd=self.directory)
        package = next(self.directory.glob("carob_*.deb"))
        depends = call("dpkg-deb", "--field", package, "Depends")
        for name in ("libicu-dev", "libsimdjson-dev", "libuv1-dev", "zlib1g-dev"):
            self.assertIn(name, depends)
        # Only CI may change the system's packages. Elsewhere apt resolves the dependencies without installing.
        if os.environ.get("CI") and os.geteuid() == 0:
            self.addCleanup(call, "dpkg", "--purge", "carob")
            call("apt-get", "install", "--yes", package)
            prefix = Path("/usr")
        else:
            call("apt-get", "install", "--simulate", package)
            call("dpkg-deb", "--extract", package, self.directory / "root")
            prefix = self.directory / "root/usr"
        self.assertNotIn("GLIBCXX", call("objdump", "--private-headers", prefix / "bin/carob"))
        self.consume(f"-DCMAKE_PREFIX_PATH={prefix}")
        self.check_command(prefix)


class Subproject(Case):
    def test_it_is_fetched_and_built(self):
        self.expected = {}  # Building one layer is enough, because all are declared by the same function.
        self.add_program("runtime", RUNTIME_PROGRAM, "Proxy")
        repository = self.directory / "repository"
        shutil.copytree(ROOT, repository, ignore=lambda directory, names: [
            name for name in names if Path(directory) == ROOT and name.startswith((".", "build"))])
        git = ["git", "-C", repository, "-c", "user.name=Test", "-c", "user.email=test@example.com"]
        call(*git, "init", "-b", "main")
        call(*git, "add", ".")
        call(*git, "commit", "--no-verify", "--no-gpg-sign", "-m", "Snapshot")
        self.consume(f"-DCAROB_GIT_URL={repository.as_uri()}", "-DBUILD_SHARED_LIBS=ON", "-DCAROB_INSTALL=ON")


class SharedLibraries(Case):
    def test_a_moved_prefix_serves_programs(self):
        prefix = self.install_and_move(BUILD)
        self.assertTrue(list(prefix.rglob("libCarobRuntime.so")))
        self.consume(f"-DCMAKE_PREFIX_PATH={prefix}")
        self.check_command(prefix)


class Exports(Case):
    """A static library has the same objects as a shared one, so linking them again needs no compilation."""

    def test_shared_libraries_export_what_the_headers_declare(self):
        prefix = self.install_and_move(BUILD)
        for archive in prefix.rglob("libCarob*.a"):
            call(CXX, "-shared", "-o", archive.with_suffix(".so"), f"-Wl,--version-script={ROOT}/cmake/exports.map",
                 "-Wl,--whole-archive", archive, "-Wl,--no-whole-archive")
        defined, undefined = ({symbol for library in prefix.rglob("libCarob*.so")
                               for symbol in call("nm", "--dynamic", kind, "--demangle", "-j", library).splitlines()}
                              for kind in ("--defined-only", "--undefined-only"))
        required = {symbol for symbol in undefined if "carob::" in symbol and not symbol.startswith("TLS init")}
        self.assertTrue(required)
        self.assertEqual(required - defined, set())
        self.check_exports(prefix)

    def check_exports(self, prefix):
        """Every exported symbol is in namespace carob, under a name that the installed headers declare."""
        declared = {word for header in prefix.rglob("*.h") for word in re.findall(r"\w+", header.read_text("utf-8"))}
        private = []
        for library in prefix.rglob("libCarob*.so"):
            for symbol in call("nm", "--dynamic", "--defined-only", "--demangle", "-j", library).splitlines():
                name = re.search(r"carob((::\w+)+)", symbol)
                parts = name[1].split("::")[1:] if name else []
                # The macros add these affixes to a member's name. A State is a class's private part.
                is_declared = all({part, part.removeprefix("CarobTag_").removesuffix("Body")} & declared for part in parts)
                if not parts or not is_declared or "State" in parts:
                    private.append(f"{library.name}: {symbol}")
        self.assertFalse(private, "\n".join(private))


if __name__ == "__main__":
    unittest.main()
