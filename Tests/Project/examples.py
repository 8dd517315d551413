"""The programs in the manual: every ```cpp block that holds `int main`.

  examples.py extract DIRECTORY PAGE...   writes them to DIRECTORY and prints their names as a CMake list
  examples.py run PROGRAM              runs one in an empty home; it must succeed, and print the
                                       ```output block that follows it, if there is one
"""
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def programs(page):
    """Yields (source, expected output or None). Compiler errors name lines of the page."""
    text = page.read_text(encoding="utf-8")
    blocks = list(FENCE.finditer(text))
    for block, following in zip(blocks, blocks[1:] + [None]):
        if block[1] == "cpp" and "int main" in block[2]:
            line = text.count("\n", 0, block.start(2)) + 1
            output = following[2] if following and following[1] == "output" else None
            yield f'#line {line} "{page}"\n{block[2]}', output


def write_if_changed(path, text):
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        path.write_text(text, encoding="utf-8")


def extract(directory, pages):
    directory.mkdir(parents=True, exist_ok=True)
    names = []
    for page in pages:
        for number, (source, output) in enumerate(programs(page), 1):
            names.append(f"example-{page.stem.lower()}-{number}")
            write_if_changed(directory / f"{names[-1]}.cpp", source)
            expected = directory / f"{names[-1]}.txt"
            expected.unlink(missing_ok=True)
            if output is not None:
                expected.write_text(output, encoding="utf-8")
    return names


def run(program, expected, *arguments):
    with tempfile.TemporaryDirectory() as home:
        environment = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
        output = subprocess.run([program, *arguments], cwd=home, env=environment | {"HOME": home},
                                stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, encoding="utf-8", timeout=60,
                                check=True).stdout
    if expected is not None and output != expected:
        raise AssertionError(f"{program} printed\n{output}instead of\n{expected}")


if __name__ == "__main__":
    target = Path(sys.argv[2])
    if sys.argv[1] == "extract":
        print(";".join(extract(target, map(Path, sys.argv[3:]))), end="")
    else:
        printed = target.with_suffix(".txt")
        run(target, printed.read_text(encoding="utf-8") if printed.exists() else None)
