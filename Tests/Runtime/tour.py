"""carob-tour prints what Tour.txt holds, apart from the zombie's stack, which differs between builds."""
import difflib
import os
import subprocess
import sys
from pathlib import Path

output = subprocess.run([Path(os.environ["CAROB_BIN_DIR"], "carob-tour")], capture_output=True, text=True, check=True)
if not any(line.startswith("  ") and "carob-tour 0x" in line for line in output.stdout.splitlines()):
    sys.exit("the zombie's stack has no frame in the program")
printed = [line for line in output.stdout.splitlines() if not line.startswith("  ")]
expected = Path(__file__).with_name("Tour.txt").read_text().splitlines()
sys.exit("\n".join(difflib.unified_diff(expected, printed, lineterm="")) or 0)
