"""From a job to the rows that it asks for, as plain settings. Nothing here imports anything slow."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from ..errors import InputError, unknown
from .job import Job
from .options import GROUPS, PARTS_OF_A_ROW, STEPS, Spec, changed, listed, resolved

_ABOUT = ("title", "section", "published", "dimensions", "compare_with", "transposed", "fisher", "notes")
_DEMO_PREPS = ("none", "twr", "law")
#: With any of these changed, the training or test images are no longer the ones that the papers' numbers are for.
_OTHER_IMAGES = {"dataset.resize", "dataset.people", "dataset.shape", "dataset.order", "protocol.train"}


@dataclass(frozen=True, eq=False)
class Row:
    """One method on one dataset, under one protocol."""

    dataset: Spec
    protocol: Spec
    prep: Spec
    reducer: Spec
    classifier: Spec
    variant: str = ""  #: what sets it apart from a row of the same steps
    added: bool = False  #: whether the user added it to a table
    dimensions: list[float] = field(default_factory=list)  #: as in `Method`
    settings: Spec = field(default_factory=dict)  #: the job's that bear on it: by dotted key, (option, value)
    papers_images: bool = True  #: unless the user changed the dataset
    tune: Spec = field(default_factory=dict)  #: as in `Method`
    all_metrics: bool = False


@dataclass(frozen=True)
class Table:
    """Rows to run. `about` has the other keys of a file in conf/table."""

    name: str
    about: Spec
    rows: list[Row]


def tables_of(job: Job) -> list[Table]:
    """An experiment is one table, and `table=` has its rows in conf/table."""
    if job.mode == "experiment":
        return [Table("run", {"title": "Accuracy (%)"}, list(_own_rows(job)))]
    if job.mode != "table":
        return []
    top = job.config["table"]
    job.options.load(("table", part) for part in top.get("parts", ()))
    parts = [job.options.get("table", part) for part in top["parts"]] if "parts" in top else [top]
    if len(parts) > 1 and (job.changes("dataset") or job.chosen("dataset") or job.chosen("protocol")):
        raise InputError(f"table={top['name']} has several datasets and protocols; change them for one table at a time")
    for step in STEPS:
        if job.changes(step):
            raise InputError(f"a table's own rows are fixed; to add rows with these settings, also give {step}=NAME")
        if job.chosen(step) and not any("added_rows" in part for part in parts):
            raise InputError(f"{step}= has no effect with table={top['name']}, which takes no added rows")
    if any(not job.chosen(key.partition(".")[0]) for key in job.tune):
        raise InputError("a table's own rows are fixed; to add tuned rows, also name the option, as in prep=twr")
    job.options.load(entry for part in parts for entry in _entries(part, job))
    known = {key for part in parts for key in _protocol(part, job)} - {"_target_", "name"}
    for key in job.changes("protocol").keys() - known:
        raise unknown("setting of the table's protocol", key, sorted(known))
    return [_table(part, job) for part in parts]


def _shared(job: Job, groups: tuple[str, ...]) -> Spec:
    """What a job's rows have in common. A sweep's jobs are told apart by the written form of their `settings`."""
    settings: Spec = {}
    for key, value in job.config.items():
        if key in groups and value:
            settings |= {f"{key}.{name}": (value["name"], item) for name, item in value.items()}
        elif key == "seed" or key not in (*GROUPS, *job.settings, "tune", "for"):  # the latter are the user's own
            settings[key] = ("", value)
    all_metrics = job.settings["metrics"] == "all"
    return {"settings": settings, "papers_images": not job.typed & _OTHER_IMAGES, "all_metrics": all_metrics}


def _own_rows(job: Job) -> Iterator[Row]:
    specs: Spec = {group: job.value(group) or {"name": "none", "label": ""} for group in PARTS_OF_A_ROW}
    specs["protocol"] = specs["protocol"] | {"run_seed": job.settings["seed"]}
    shared: Spec = _shared(job, PARTS_OF_A_ROW) | {"tune": job.tune}
    job.options.load(("prep", name) for name in _DEMO_PREPS if job.is_demo)
    for prep in [job.options.get("prep", name) for name in _DEMO_PREPS] if job.is_demo else [specs["prep"]]:
        specs["prep"] = prep
        yield Row(**specs, **shared)


def _entries(part: Spec, job: Job) -> Iterator[tuple[str, Any]]:
    """The options that a table names outright, and those that it may imply."""
    blocks = [block for key in ("rows", "added_rows") for block in listed(part.get(key, [])) if isinstance(block, dict)]
    named = [(group, block[group]) for block in blocks for group in STEPS if group in block]
    named += [("dataset", part.get("dataset", [])), ("protocol", part.get("protocol", "splits"))]
    named += [("prep", "none"), ("reducer", "none"), ("classifier", ["centroid", "kmeans"])]
    return ((group, entry) for group, entries in named for entry in listed(entries) if "${" not in str(entry))


def _in_table(key: str, part: Spec, job: Job, default: Any = None, **config: Spec) -> Any:
    """One key of a table, with its interpolations filled in."""
    if "${" not in str(part.get(key, default)):
        return part.get(key, default)
    return resolved("_", f"${{table.{key}}}", {**job.config, **config, "table": part})


def _protocol(part: Spec, job: Job, **config: Spec) -> Spec:
    if job.chosen("protocol"):
        return job.config["protocol"]
    entry = _in_table("protocol", part, job, "splits", **config or {"dataset": {"q": 2}})
    protocol = job.options.get("protocol", entry)
    return protocol | {key: value for key, value in job.changes("protocol").items() if key in protocol}


def _table(part: Spec, job: Job) -> Table:
    if job.chosen("dataset"):
        datasets = [job.config["dataset"]]
    elif "dataset" in part:
        entries = listed(_in_table("dataset", part, job))
        datasets = [changed(job.options.get("dataset", entry), "dataset", job.changes("dataset")) for entry in entries]
    else:
        raise InputError(f"table={part['name']} names no dataset; choose one with dataset=NAME")
    about = {"title": part["name"]} | {key: _in_table(key, part, job) for key in _ABOUT if key in part}
    same_dataset = not job.chosen("dataset") or job.config["dataset"]["name"] == part.get("dataset")
    shared = _shared(job, ("dataset", "protocol"))
    shared["papers_images"] &= same_dataset
    rule = about.get("dimensions", {"reducers": ()})

    rows = []
    for dataset in ({"q": 2} | dataset for dataset in datasets):
        frame = {"dataset": dataset, "protocol": _protocol(part, job, dataset=dataset)}
        blocks = [(block, False) for block in _in_table("rows", part, job, [{}], **frame)]
        if any(map(job.chosen, STEPS)):
            blocks += [(_added(block, job), True) for block in listed(_in_table("added_rows", part, job, [], **frame))]
        for block, added in blocks:
            sized = dataset | {key: value for key, value in block.get("dataset", {}).items() if key in dataset}
            usual = {"prep": "none", "reducer": "none", "classifier": frame["protocol"].get("classifier", "centroid")}
            for steps in product(*(listed(block.get(step, usual[step])) for step in STEPS)):
                specs: Spec = (
                    frame | {"dataset": sized} | dict(zip(STEPS, map(job.options.get, STEPS, steps), strict=True))
                )
                specs = {group: resolved(group, spec, job.config | specs) for group, spec in specs.items()}
                own_dim = isinstance(steps[1], dict) and "dim" in steps[1]
                dimensions = rule["candidates"] if specs["reducer"]["name"] in rule["reducers"] and not own_dim else []
                specs["protocol"] = specs["protocol"] | {"run_seed": job.settings["seed"]}
                choice: Spec = {"tune": job.tune} if added and job.tune else {"dimensions": dimensions}
                rows.append(Row(**specs, **shared, **choice, variant=block.get("variant", ""), added=added))
    name: str = part["name"]
    return Table(part.get("file", f"table{name}" if name.isdigit() else name), about, rows)


def _added(template: Spec, job: Job) -> Spec:
    """A block of the table's `added_rows`, with the user's options in place of its own."""
    block, shown = dict(template), []
    if job.chosen("classifier") and not job.config["classifier"].get("implied"):
        block |= {step: job.config["classifier"].get(step, block.get(step, "none")) for step in ("prep", "reducer")}
    elif job.chosen("reducer"):
        block.pop("classifier", None)
    for step in filter(job.chosen, STEPS):
        block[step] = own = job.config[step]
        if (
            own["name"] in job.options.names(step)
            and own.keys() >= (usual := job.options.get(step, own["name"])).keys()
        ):
            typed = {key: own[key] for key in own if f"{step}.{key}" in job.typed or own[key] != usual.get(key)}
            block[step] = {"use": own["name"], **typed}
            shown += [f"{key}={job.value(step)[key]}" for key in typed if key != "label"]
    return block | {"variant": ", ".join(shown)}


def figure_names(job: Job) -> list[str]:
    """The papers' figures that the job asks for, or that its table implies."""
    implied = (job.config.get("table") or {}).get("figure")
    return (job.config.get("figure") or (job.options.get("figure", implied) if implied else {})).get("parts", [])
