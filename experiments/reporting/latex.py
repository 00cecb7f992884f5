"""Tables as booktabs LaTeX, in the papers' layouts and as wide as IEEEtran allows."""

import re
from dataclasses import replace

from ..protocols.corruption import KINDS
from ..runs.records import TableRecord
from .grids import CALIBRATED_MARK, MARK_NOTES, TUNED_MARK, Entry, Grid, Line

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
_COLUMN, _PAGE, _LONGEST_NAME, _GAP = 252, 516, 200, 6  # points; the first two are IEEEtran's


def escape(text: str) -> str:
    """Text that LaTeX prints as it is."""
    return re.sub("-(?=-)", "-{}", text.translate(_ESCAPES))


def _value(entry: Entry, with_std: bool = True) -> str:
    text = escape(entry.mean) + (f" $\\pm$ {entry.std}" if entry.std and with_std else "")
    return f"\\textbf{{{text}}}" if entry.best else text


def _heading(column: str) -> str:
    name, _, value = column.partition("=")
    if not value or not name.isalpha():
        return escape(column)
    if name in KINDS:
        return escape(value + ("%" if "%" in KINDS[name][0] else " px"))
    return f"${name} = {value}$" if len(name) == 1 and value.isdecimal() else escape(f"{name.capitalize()} {value}")


def _row(*cells: str) -> str:
    return " & ".join(cells) + r" \\"


def _width(text: str) -> float:
    """A little more than the text takes in bold at 8 points."""
    return sum(
        2.7 if c in " .,()il" else 8.3 if c in "MWmw%@" or ord(c) > 255 else 4.5 if c.islower() or c.isdigit() else 6.3
        for c in text
    )


def _tabular(columns: int, head: list[str], body: list[str], first: str = "l") -> list[str]:
    return [
        f"\\begin{{tabular}}{{{first}{'c' * columns}}}",
        r"\toprule",
        *head,
        r"\midrule",
        *body,
        r"\bottomrule",
        r"\end{tabular}",
    ]


def _upright(grid: Grid) -> tuple[list[str], float]:
    """Methods down, with the columns in as many bands as the page needs. Also returns the width."""
    names = max(_width(name) for name in (grid.corner, *(line.name + line.mark for line in grid.lines)))
    first = "l" if names <= _LONGEST_NAME else f"p{{{_LONGEST_NAME}pt}}"
    bands, widths = [list[int]()], [start := min(names, _LONGEST_NAME) + _GAP]
    for index, column in enumerate(grid.columns):
        heading = f"{column} " if "=" in column else column
        width = _GAP + max(_width(heading), *(_width(line.entries[index].text) for line in grid.lines))
        if bands[-1] and widths[-1] + width > _PAGE:
            bands, widths = [*bands, []], [*widths, start]
        bands[-1].append(index)
        widths[-1] += width

    groups, output = [line.group for line in grid.lines], list[str]()
    for band in bands:
        body = []
        for index, line in enumerate(grid.lines):
            if index and groups[index - 1] != line.group and groups.count(line.group) > 1:
                body.append(r"\midrule")
            body.append(_row(escape(line.name + line.mark), *(_value(line.entries[column]) for column in band)))
        head = _row(grid.corner, *(_heading(grid.columns[column]) for column in band))
        output += [*[r"\par\medskip"] * bool(output), *_tabular(len(band), [head], body, first)]
    return output, max(widths)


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


def latex_table(table: TableRecord, grids: list[Grid], fixed_dim: bool = False) -> str:
    """A float for each grid: `table` if it fits one column, and otherwise `table*`. It needs only booktabs."""
    if not grids:
        return f"\\noindent {escape(table.title)}. {escape(table.why_not_run)}\\par\n"
    lines, labels = [], list[str]()
    for grid in grids:
        notes = table.paper_notes.get(grid.dataset, table.notes) + [MARK_NOTES[mark] for mark in grid.marks]
        if grid.dataset in table.unseen:  # the marks say that settings were chosen on the papers' faces
            grid = replace(grid, lines=[replace(line, mark="") for line in grid.lines])
            notes = table.paper_notes[grid.dataset]
        # LaTeX numbers the table itself.
        title = re.sub(r"^Table \w+: (.)", lambda match: match[1].upper(), grid.title or table.title)
        caption = f"{title}{', with fixed dimensions' * fixed_dim}, {grid.dataset}"
        several = len({other.dataset for other in grids}) > 1
        words = re.findall(
            "[A-Za-z0-9]+", f"{table.name} {'fixed dim' * fixed_dim} {grid.dataset * several} {grid.key}"
        )
        labels.append(label := "-".join(words))
        label += f"-no{labels.count(label)}" * (labels.count(label) > 1)
        body, width = (_transposed(grid), _PAGE) if table.transposed and not grid.key else _upright(grid)
        kind = "table" if width <= _COLUMN else "table*"
        lines += [
            f"\\begin{{{kind}}}[{'htbp' if kind == 'table' else 'tp'}]",
            r"\centering\footnotesize\setlength{\tabcolsep}{3pt}",
        ]
        lines += [f"\\caption{{{escape(caption)}}}", f"\\label{{tab:{label}}}", r"\medskip", *body]
        if notes:
            lines.append(
                f"\\par\\smallskip\\parbox{{\\linewidth}}{{\\scriptsize\\raggedright {escape(' '.join(notes))}}}"
            )
        lines += [f"\\end{{{kind}}}", ""]
    return "\n".join(lines)
