"""Shows what `recspread experiment` finds on Last.fm and its friendships.

python benchmarks/experiment.py FOLDER

FOLDER holds the files of HetRec 2011's lastfm-2k.
"""

import sys
from pathlib import Path

from machine import print_table

import recspread

REPLICATES = {0.03: 200, 0.3: 200, 0.0: 1000}


def experiment(folder: Path, beta0: float) -> recspread.Result:
    return recspread.experiment(
        {
            "replicates": REPLICATES[beta0],
            "time": {"horizon": "30 days"},
            "network": {"file": folder / "user_friends.dat"},
            "data": {"path": folder},
            "model": {"beta0": beta0, "decay": 0.1},
            "items": {"top": 10},
            "seeding": {"strategies": ["als", "none"], "budget": "2%"},
        }
    )


def main() -> None:
    rows = []
    for beta0 in REPLICATES:
        result = experiment(Path(sys.argv[1]), beta0)
        print(f"beta0 {beta0}: {result.verdict}", *result.manifest["caveats"], end="\n\n")
        designs = result.experiment.set_index("assign")
        row = [f"{beta0:g}/day", f"{100 * designs['true_effect'].iloc[0]:.3g}"]
        for _, design in designs.loc[["user", "cluster"]].iterrows():
            row += [f"{100 * design['measured_effect']:.3g}", f"{design['power']:.0%}"]
        rows.append(row)
    print_table(["`beta0`", "true effect", "by user", "power", "by cluster", "power"], rows)


if __name__ == "__main__":
    main()
