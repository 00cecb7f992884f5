"""What a run folder records of a table. Every number in it is computed from these and the predictions."""

from dataclasses import dataclass, field
from typing import Any

DIMENSION_COLUMNS = ("dataset", "resize", "reducer", "column", "candidate", "mean_unprocessed")
RATIO_COLUMNS = ("dataset", "patch", "ratio", "best", "published_on_frgc")


@dataclass
class RowRecord:
    """One method on one dataset."""

    dataset: str
    method: str  #: as it is printed, and unique for the dataset
    steps: list[str]  #: the names of its prep, reducer and classifier
    columns: list[str]
    group: str = ""  #: the preprocessor's label
    calibrated: bool = False  #: whether settings were chosen with published values in view
    tuned: bool = False  #: whether settings were chosen with test accuracy in view
    published: dict[str, Any] = field(default_factory=dict)  #: by column, the mean and any standard deviation
    judged: str = ""  #: how to reach a verdict: by "repeats", by "one split", "other data" for none, or "" for no need
    caveat: str = ""  #: what must be said of the data
    error: str = ""
    all_metrics: bool = False
    swept: dict[str, Any] = field(default_factory=dict)  #: the settings in which the jobs of a sweep differ


@dataclass
class TableRecord:
    """A table's rows, and how to present them."""

    name: str  #: also the stem of its files
    title: str
    section: str = ""  #: "papers", "causes" or "beyond" in the report
    transposed: bool = False  #: whether the paper prints methods as columns
    figure: str = ""  #: if set, the table is shown only as this figure
    notes: list[str] = field(default_factory=list)
    #: By dataset, the notes for its LaTeX. These leave out how defaults were chosen, if that was on other faces.
    paper_notes: dict[str, list[str]] = field(default_factory=dict)
    unseen: list[str] = field(default_factory=list)  #: the datasets that played no part in choosing defaults
    rows: list[RowRecord] = field(default_factory=list)
    pairs: list[Any] | None = None  #: the (method, against) to test; None is every pair
    dimensions: list[Any] | None = None  #: under the papers' rule for dimensions, lines of `DIMENSION_COLUMNS`
    ratios: list[Any] | None = None  #: for LAW's Table 2, lines of `RATIO_COLUMNS` in place of rows
    predictions: str = ""  #: the SHA-256 of their file, or "" if they were never stored
    stored_at: float = 0  #: seconds since 1970

    @property
    def why_not_run(self) -> str:
        """The line that stands for a table of which nothing ran."""
        return "Not run: " + " ".join(dict.fromkeys(row.error for row in self.rows))
