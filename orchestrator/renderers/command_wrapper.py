"""Runs a script and notes its exit code: `command_wrapper.py FOLDER PROGRAM ARGUMENTS...`.

It starts once a take, so it uses nothing beyond the standard library.
"""

import subprocess
import sys
from pathlib import Path


def run(folder: Path, command: list[str]) -> None:
    try:
        code = subprocess.call(command)
    except KeyboardInterrupt:
        return
    except OSError as error:
        print(error)
        code = 127
    (folder / "exit.part").write_text(str(code), encoding="utf-8")
    (folder / "exit.part").replace(folder / "exit")


if __name__ == "__main__":
    run(Path(sys.argv[1]), sys.argv[2:])
