"""Defines what an experiment writes into its manifest."""

from recspread.output.result import Result
from recspread.studies.experiment.verdict import points
from recspread.studies.shared.findings import Findings, TextTable


class ExperimentFindings(Findings):
    treatment: str
    control: str
    design: str | None
    """This is the `assign` that the verdict recommends, if it recommends one."""

    def terminal_tables(self, result: Result) -> list[TextTable]:
        rows = [
            [
                row["assign"],
                f"{row['units']:,}",
                *(points(row[name]) for name in ("true_effect", "measured_effect", "bias")),
                points(row["spread"]).removeprefix("+"),
                f"{row['power']:.0%}",
            ]
            for row in result.experiment.to_dict("records")
        ]
        headers = ["Assign by", "Units", "True effect", "Measured", "Bias", "Spread", "Power"]
        return [TextTable(headers, rows, "Effects are in percentage points of users, per item.")]


FINDINGS = ExperimentFindings
