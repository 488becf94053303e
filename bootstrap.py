"""Sets up a virtual environment beside this file, then renders the sample or runs the tests.

python bootstrap.py sample
python bootstrap.py test [pytest arguments]    all but the slow tests
python bootstrap.py slow [pytest arguments]    those that need a browser, Dask, a model or a second ffmpeg
python bootstrap.py lint
python bootstrap.py install                    only installs, so that two jobs can then run at once
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv"
PROGRAMS = HOME / ("Scripts" if os.name == "nt" else "bin")
PYTEST = ["python", "-m", "pytest", "-n", "auto", "--maxprocesses", "4", "--dist", "worksteal", "-q"]
#: For each job: what to install, and what to run.
JOBS = {
    "sample": (".", [["orch", "render", "ep01"]]),
    "test": (".[test]", [[*PYTEST, "-m", "not slow"]]),
    "slow": (".[test]", [[*PYTEST, "-m", "slow"]]),
    "lint": (".[test,lint]", [["ruff", "check", "."], ["ruff", "format", "--check", "."], ["mypy"], ["lint-imports"]]),
    "install": (".[test,lint]", []),
}


def run(program: str, *arguments: str) -> None:
    environment = os.environ | {"PATH": f"{PROGRAMS}{os.pathsep}{os.environ.get('PATH', '')}"}
    if code := subprocess.call([str(PROGRAMS / program), *arguments], cwd=ROOT, env=environment):
        sys.exit(code)


def install(requirement: str) -> None:
    """Each job needs all that the ones before it do, so a later job's mark serves an earlier."""
    needs, project = [need for need, _ in JOBS.values()], (ROOT / "pyproject.toml").read_bytes()
    digests = (hashlib.sha256(need.encode() + project).hexdigest() for need in needs[needs.index(requirement) :])
    marks = [HOME / f"installed-{digest[:12]}" for digest in digests]
    if not any(mark.exists() for mark in marks):
        print(f"Installing into {HOME}", flush=True)
        if not shutil.which("pip", path=PROGRAMS):  # one that is there may be the Python that is running
            venv.create(HOME, with_pip=True, symlinks=os.name != "nt")
        run("python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", requirement)
        marks[0].touch()


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036  this is the one file that an older Python runs
        sys.exit("orch needs Python 3.11 or later.")
    if len(sys.argv) < 2 or sys.argv[1] not in JOBS:
        sys.exit(__doc__)
    requirement, commands = JOBS[sys.argv[1]]
    install(requirement)
    for command in commands:
        run(*command, *sys.argv[2:])


if __name__ == "__main__":
    main()
