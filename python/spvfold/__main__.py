"""The spirv-fold command, which the wheel holds as a program of its own."""

import os
import subprocess
import sys
from pathlib import Path


def main() -> int:
    program = str(Path(__file__).with_name("spirv-fold"))
    if os.name == "posix":
        os.execv(program, [program, *sys.argv[1:]])
    return subprocess.call([program, *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
