"""Run mypy and import-linter on a copy of the source laid out as it is installed.

Neither tool follows the folder mapping in setup.cfg, and a tool that sees no source passes. So
each must also report a fault planted in the copy.
"""

import configparser
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOLS = Path(sys.executable).parent
CHECKS = [
    [TOOLS / "mypy", "--cache-dir", ROOT / ".mypy_cache", "recspread"],
    [TOOLS / "lint-imports", "--no-cache"],
]
PLANTED = "import recspread.scenarios\n\nnumber: int = 'text'\n"


def lay_out(folder: Path) -> None:
    shutil.copy(ROOT / "pyproject.toml", folder)
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    for line in setup["options"]["package_dir"].strip().splitlines():
        package, source = line.split(" = ")
        shutil.copytree(ROOT / source, folder.joinpath(*package.split(".")))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        lay_out(Path(folder))
        if any([subprocess.run(check, cwd=folder).returncode for check in CHECKS]):  # noqa: C419
            sys.exit(1)
        Path(folder, "recspread", "engine", "planted.py").write_text(PLANTED)
        for check in CHECKS:
            output = subprocess.run(check, cwd=folder, capture_output=True, text=True)
            if output.returncode == 0 or "planted" not in output.stdout:
                sys.exit(f"{check[0]} did not report a planted fault")


if __name__ == "__main__":
    main()
