"""Shows what `recspread cascades` finds in real logs, and how long it takes on large ones.

python benchmarks/cascades.py [FOLDER]

FOLDER holds stackexchange-android and ciaodvd. Without it, the real logs are left out.
"""

import subprocess
import sys
import tempfile
import warnings
from pathlib import Path
from time import perf_counter

import yaml
from dated_logs import android, ciao
from machine import describe_machine, print_table

import recspread
from recspread.studies.cascades.statistics.sizes import fit_tail
from recspread.studies.cascades.verdict import describe_tail

NETWORK = {"seed": 0, "network": {"generator": "barabasi_albert", "users": 20_000}}
LAUNCH = {
    "replicates": 1,
    "time": {"horizon": 28},
    "model": {"beta0": 0.06, "decay": 0.1, "outside": 0.001},
    "items": [f"item {number}" for number in range(100)],
    "seeding": {"strategies": "random", "budget": "1%"},
    "keep_exposures": True,
}


def findings(folder):
    scenarios = {"`blogs`": "blogs"}
    if folder:
        readers = {"stackexchange-android": android, "ciaodvd": ciao}
        scenarios |= {name: read(folder) for name, read in readers.items()}
    sizes, sensors = [], []
    for name, scenario in scenarios.items():
        result = recspread.cascades(scenario)
        size = result.cascades["size"]
        tail = describe_tail(fit_tail(size.to_numpy()))
        sizes.append([name, f"{len(size):,}", f"{(size == 1).mean():.1%}", f"{size.max():,}", tail])
        ends = result.tables["sensors"].drop_duplicates("choice", keep="last").to_dict("records")
        cells = [f"{end['noticed']:.1%}, after {end['delay']:,.1f} days" for end in ends]
        difference = "within noise" if result.verdict.endswith("within noise.") else "beyond noise"
        sensors.append([name, f"{ends[0]['cascades']:,}", *cells, difference])
    print()
    print_table(["log", "cascades", "of one user", "largest", "tail"], sizes)
    print()
    header = ["log", "cascades judged", "10 chosen notice", "10 best connected notice"]
    print_table([*header, "difference"], sensors)


def write_logs(folder):
    """Saves a scenario for each kind of evidence, and says how many rows it reads."""
    tables = recspread.run(NETWORK | LAUNCH).tables
    events, exposures = tables["events"], tables["exposures"]
    events[["item", "user", "time"]].to_csv(folder / "plain.csv", index=False)
    events[["item", "user", "time", "source"]].to_csv(folder / "sources.csv", index=False)
    exposures[["item", "source", "user", "time"]].to_csv(folder / "exposures.csv", index=False)
    logs = {
        "friends": {"file": "plain.csv"},
        "sources": {"file": "sources.csv"},
        "exposures": {"file": "plain.csv", "exposures": "exposures.csv"},
    }
    for evidence, log in logs.items():
        (folder / f"{evidence}.yaml").write_text(yaml.safe_dump(NETWORK | {"log": log}))
    return {name: (len(events), len(exposures) if name == "exposures" else 0) for name in logs}


def speed():
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for evidence, counts in write_logs(Path(folder)).items():
            command = [sys.executable, "-m", "recspread", "cascades", f"{evidence}.yaml"]
            started = perf_counter()
            subprocess.run(command, cwd=folder, check=True, capture_output=True)
            seconds = perf_counter() - started
            rows.append([f"`{evidence}`", *(f"{count:,}" for count in counts), f"{seconds:.1f}"])
    print()
    print_table(["evidence", "adoptions", "exposures", "seconds"], rows)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(describe_machine("scipy"))
    findings(Path(sys.argv[1]) if sys.argv[1:] else None)
    speed()
