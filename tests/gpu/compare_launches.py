"""Usage: compare_launches.py FOLDER

Runs each program that make_launches built, and holds the kernels that do not launch against the
report of `cuda-budget check --runs-on` that lies beside it.
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any


def agrees(report: dict[str, Any], failed: set[str]) -> bool:
    """LTO IR hides its kernels' names, so there only their number can be compared."""
    found = [entry for entry in report["violations"] if entry["resource"] == "RUNS_ON"]
    units = [unit for entry in found for unit in entry["stranded"]]
    named = {name for unit in units for name in unit.get("kernels", [])}
    return named <= failed and sum(entry["used"] for entry in found) == len(failed)


def main(folder: Path) -> int:
    reports = sorted(folder.glob("*.json"))
    wrong = 0
    for report in reports:
        program = report.with_suffix("")
        said = subprocess.run([program], capture_output=True, text=True, check=True).stdout
        failed = {line.split()[0] for line in said.splitlines()}
        same = agrees(json.loads(report.read_text()), failed)
        wrong += not same
        print(program.name, ",".join(sorted(failed)) or "-", "" if same else "DISAGREES")
    print(f"RUNS_ON: {len(reports)} programs, {wrong} disagreements")
    return 1 if wrong or not reports else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
