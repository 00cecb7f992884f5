"""Tables as booktabs LaTeX, in the papers' layouts."""

import re

from ..protocols.corruption import KINDS
from .grids import CALIBRATED_MARK, TUNED_MARK, Entry, Grid, Line

_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "|": r"\textbar{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
        **dict.fromkeys(map(chr, range(32)), " "),
        CALIBRATED_MARK: r"\textsuperscript{\dag}",
        TUNED_MARK: r"\textsuperscript{\ddag}",
    }
)
_WIDEST_BAND = 8


def escape(text: str) -> str:
    """Text that LaTeX prints as it is."""
    return re.sub("-(?=-)", "-{}", text.translate(_ESCAPES))


def _value(entry: Entry, with_std: bool = True) -> str:
    text = escape(entry.mean) + (f" $\\pm$ {entry.std}" if entry.std and with_std else "")
    return f"\\textbf{{{text}}}" if entry.best else text


def _heading(column: str) -> str:
    name, _, value = column.partition("=")
    if not value:
        return escape(column)
    if name in KINDS:
        return escape(f"{value}%")
    return f"${name} = {value}$" if len(name) == 1 else escape(f"{name.capitalize()} {value}")


def _row(*cells: str) -> str:
    return " & ".join(cells) + r" \\"


def _tabular(columns: int, head: list[str], body: list[str]) -> list[str]:
    return [
        f"\\begin{{tabular}}{{l{'c' * columns}}}",
        r"\toprule",
        *head,
        r"\midrule",
        *body,
        r"\bottomrule",
        r"\end{tabular}",
    ]


def _upright(grid: Grid) -> list[str]:
    groups = [line.group for line in grid.lines]
    body = []
    for index, line in enumerate(grid.lines):
        if index and groups[index - 1] != line.group and groups.count(line.group) > 1:
            body.append(r"\midrule")
        body.append(_row(escape(line.name + line.mark), *map(_value, line.entries)))
    return _tabular(len(grid.columns), [_row(grid.corner, *map(_heading, grid.columns))], body)


def _transposed(grid: Grid) -> list[str]:
    """k down and methods across, under a heading for each preprocessor, in as many bands as the page needs."""
    groups: dict[str, list[Line]] = {}
    for line in grid.lines:
        groups.setdefault(line.group, []).append(line)
    bands: list[dict[str, list[Line]]] = [{}]
    for name, members in groups.items():
        if bands[-1] and sum(map(len, bands[-1].values())) + len(members) > _WIDEST_BAND:
            bands.append({})
        bands[-1][name] = members

    output = []
    for band in bands:
        lines: list[Line] = []
        spans, rules = [], []
        for name, members in band.items():
            title = f"Preprocessed by {escape(name)}" if name else "Non-preprocessed"
            spans.append(f"\\multicolumn{{{len(members)}}}{{c}}{{{title}}}")
            rules.append(f"\\cmidrule(lr){{{len(lines) + 2}-{len(lines) + len(members) + 1}}}")
            lines += members
        names = [escape(line.name.removeprefix(f"{line.group}+") + line.mark) for line in lines]
        body = []
        for index, column in enumerate(grid.columns):
            body += [r"\midrule"] * (column == "Avg.")
            body.append(
                _row(escape(column.removeprefix("k=")), *(_value(line.entries[index], False) for line in lines))
            )
        output += [
            *_tabular(len(lines), [_row("", *spans), " ".join(rules), _row("$k$", *names)], body),
            r"\par\medskip",
        ]
    return output


def latex_table(title: str, grids: list[Grid], notes: list[str], transposed: bool = False) -> str:
    """A `table` float for each grid. It needs only \\usepackage{booktabs}."""
    lines = []
    for grid in grids:
        # LaTeX numbers the table itself.
        caption = re.sub(r"^Table \w+: (.)", lambda match: match[1].upper(), title) + f", {grid.dataset}"
        size = r"\scriptsize" if len(grid.columns) > 5 and not transposed else r"\footnotesize"
        lines += [r"\begin{table}[htbp]", rf"\centering{size}\setlength{{\tabcolsep}}{{3pt}}"]
        lines += [f"\\caption{{{escape(caption)}}}", r"\medskip"]
        lines += _transposed(grid) if transposed else _upright(grid)
        if notes:
            lines.append(f"\\par\\smallskip\\parbox{{\\linewidth}}{{\\scriptsize {escape(' '.join(notes))}}}")
        lines += [r"\end{table}", ""]
    return "\n".join(lines)
