"""Compiles each block of Mistakes.cpp and checks its errors. Usage: check.py COMPILER INCLUDE_DIR [BLOCK...]"""
import re
import subprocess
import sys
import tempfile
from pathlib import Path

compiler, include_directory, *selected_blocks = sys.argv[1:]
source = Path(__file__).with_name("Mistakes.cpp")
command = [compiler, "-std=c++23", "-I", include_directory]

# GCC and clang both load HEADER.gch in place of a header that -include names.
temporary_directory = tempfile.TemporaryDirectory()
header = Path(temporary_directory.name) / "Precompiled.h"
header.write_text("#include <carob/Runtime.h>\n")
subprocess.run([*command, "-x", "c++-header", header, "-o", f"{header}.gch"], check=True)


def collect_diagnostics(*flags: str) -> list[str]:
    result = subprocess.run([*command, "-fsyntax-only", "-include", header, *flags, source], capture_output=True, text=True)
    return result.stderr.splitlines()


def select_errors(diagnostics: list[str]) -> list[str]:
    return [line for line in diagnostics if "error:" in line]


def check_block(name: str, body: str) -> list[str]:
    """Requires every expected message to appear, and the first error to be an expected one."""
    expected = re.findall(r"// expect: (.*)", body)
    diagnostics = collect_diagnostics(f"-D{name}")
    errors = select_errors(diagnostics)
    failures = [f"{name}: no error contains '{message}'" for message in expected
                if not any(message in error for error in errors)]
    if not errors or not any(message in errors[0] for message in expected):
        failures.append(f"{name}: the first error is {errors[:1]}; expected one of {expected}")
    if (limit := re.search(r"// maximum lines: (\d+)", body)) and len(diagnostics) > int(limit[1]):
        failures.append(f"{name}: the compiler printed {len(diagnostics)} lines; expected at most {limit[1]}")
    return failures


blocks = [(name, body) for name, body in re.findall(r"\n#ifdef (\w+)(.*?)#endif", source.read_text(), re.DOTALL)
          if not selected_blocks or name in selected_blocks]
failures = [f"with no block selected: {line}" for line in select_errors(collect_diagnostics())]
for name, body in blocks:
    failures += check_block(name, body)
temporary_directory.cleanup()
print("\n".join(failures) or f"{len(blocks)} blocks give the expected errors")
sys.exit(1 if failures or not blocks else 0)
