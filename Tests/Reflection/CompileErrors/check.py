"""Compiles Mistakes.cpp once and requires exactly the errors that it lists. Usage: check.py COMPILER SOURCE_DIR"""
import re
import subprocess
import sys
from pathlib import Path

MAX_LINES_PER_ERROR = 24

compiler, source_directory = sys.argv[1:]
source = Path(__file__).with_name("Mistakes.cpp")
includes = [f"-I{source_directory}/{layer}/include" for layer in ("Runtime", "Foundation", "Archiving")]
output = subprocess.run([compiler, "-std=c++26", "-freflection", "-fsyntax-only", *includes, source],
                        capture_output=True, text=True).stderr
errors = [line for line in output.splitlines() if "error:" in line]
expected = re.findall(r"// expect: (.*)", source.read_text())

failures = [f"no error contains '{message}'" for message in expected if not any(message in error for error in errors)]
if len(errors) != len(expected):
    failures.append(f"expected {len(expected)} errors, found {len(errors)}")
if len(output.splitlines()) > MAX_LINES_PER_ERROR * len(expected):
    failures.append(f"expected at most {MAX_LINES_PER_ERROR} lines for each error, found {len(output.splitlines())} in all")
print("\n".join([output, *failures]) if failures else f"{len(expected)} mistakes give the expected errors")
sys.exit(1 if failures else 0)
