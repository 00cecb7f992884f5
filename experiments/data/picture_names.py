"""Who is in each picture, and on which side of a ready split, from the pictures' names."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import NoReturn

from ..errors import InputError
from .pictures import without_picture_ending
from .vocabulary import TRAIN, names_circumstance, side_of, without_side

# The first field if it holds a digit (subject01.happy, s1_3), otherwise all but the last (M-001-01, Ann_Lee_0002).
_PERSON_IN_STEM = re.compile(r"^([^._\- ]*\d[^._\- ]*)|^(.+?)(?:[._\- ]+[^._\- ]+)?$")
_NUMBERED_PERSON = re.compile(r"(s|p|n|id|subj|subject|person|user)[._\- ]?\d+", re.IGNORECASE)

_FIRST_FIELD, _TO_FIRST_NUMBER = r"^([^._ -]+)", r"^(\D*\d+)"
#: Patterns to offer, the likeliest first.
_IN_THE_NAME = (
    *(_FIRST_FIELD, _TO_FIRST_NUMBER, r"^(.+)[._ -][^._ -]+\.\w+$", r"^([A-Za-z]+)"),
    *(r"^\D*\d+\D+(\d+)", r"^\D*\d+\D+\d+\D+(\d+)", r"^(\d{3})", r"^(\d{2})"),
)
_IN_THE_FOLDERS = (r"([^/]+)/[^/]+$", r"([^/]+)/[^/]+/[^/]+$", r"([^/]+)/[^/]+/[^/]+/[^/]+$", r"([^/]+/[^/]+)/[^/]+$")
_MOST_OFFERS = 3


def read_names(names: Sequence[str], pattern: str | None) -> tuple[list[str], list[str] | None]:
    """Each picture's person, and its side if the names speak of both sides of a split."""
    paths, sides = _take_out_sides(names)
    if pattern:
        return _people_by_pattern(names, pattern), sides
    while all(len(path) > 1 and path[0] == paths[0][0] for path in paths):  # archives wrap everything in one folder
        paths = [path[1:] for path in paths]
    stems = [without_picture_ending(path[-1]) for path in paths]
    loose = [name for name, path in zip(names, paths, strict=True) if len(path) == 1]
    if 0 < len(loose) < len(names):
        raise InputError(f"{loose[0]} lies outside the people's folders; move it, or use dataset.exclude=GLOB")
    people = _people_in_stems(names, stems) if loose else _people_in_folders(names, paths, stems)
    if all(map(names_circumstance, set(people))):
        _refuse(f"{_some(people)} do not seem to be people", names, (*_IN_THE_FOLDERS, *_IN_THE_NAME))
    return people, sides


def _take_out_sides(names: Sequence[str]) -> tuple[list[list[str]], list[str] | None]:
    """The paths' parts, less the first level that says both "train" and "test", and what it says."""
    paths, side_in = [name.split("/") for name in names], cache(side_of)
    for level in range(max(map(len, paths))):
        parts = [path[level] if level < len(path) else "" for path in paths]
        sides = [side_in(part) or "" for part in parts]
        if TRAIN not in sides or len(set(sides) - {""}) < 2 or 2 * sides.count("") > len(sides):
            continue
        if "" in sides:
            stray = names[sides.index("")]
            raise InputError(f"{stray} is on neither side of the split; move it, or use dataset.exclude=GLOB")
        says_more = len(set(parts)) > len(set(sides))
        for path in paths:
            path[level : level + 1] = filter(None, [without_side(path[level])] if says_more else [])
        return paths, sides
    return paths, None


def _people_in_stems(names: Sequence[str], stems: list[str]) -> list[str]:
    people = [_person_in(stem) for stem in stems]
    if not _is_grouping(people):
        _refuse(f"cannot tell who is in {names[0]}, as {people[0]} gives {_outline(people)}", names, _IN_THE_NAME)
    # Letters after a number of fixed width (00001fa, 00001fb) may be the shot, and so may a field that all share.
    numbered = [(re.match(_TO_FIRST_NUMBER, person) or [""])[0] for person in people]
    if len(set(map(len, numbered))) == 1 and 1 < len(set(numbered)) < len(set(people)):
        _refuse(f"{names[0]} could show {numbered[0]} or {people[0]}", names, (_TO_FIRST_NUMBER, *_IN_THE_NAME))
    firsts, rests = zip(*(re.split(r"[._\- ]|$", person, maxsplit=1) for person in set(people)), strict=True)
    if min(len(set(firsts)) - 1, len(set(rests))) > 1 and len(firsts) > 0.8 * len(set(firsts)) * len(set(rests)):
        _refuse(f"either field of {people[0]} in {names[0]} could be the person, or both", names, _IN_THE_NAME)
    return people


def _people_in_folders(names: Sequence[str], paths: list[list[str]], stems: list[str]) -> list[str]:
    by_name = [_person_in(stem) for stem in stems]
    levels = [["/".join(path[:-1][:depth]) for path in paths] for depth in range(1, max(map(len, paths)))]
    for folders in levels:
        if _same_groups(folders, by_name):
            return folders
    outer = levels[0]
    if 2 * sum(len(path) > 2 for path in paths) > len(paths) and not _same_groups(outer, levels[-1]):
        _refuse(f"either level of folders in {names[0]} could be the people", names, _IN_THE_FOLDERS)
    named_in_each = len(set(zip(outer, by_name, strict=True)))
    names_group = len(set(by_name)) > len(set(outer)) and len(set(zip(outer, stems, strict=True))) >= 2 * named_in_each
    if names_group and not all(map(_NUMBERED_PERSON.fullmatch, set(outer))):
        offers = (*_IN_THE_NAME[:3], _IN_THE_FOLDERS[0])
        _refuse(f"{names[0]} could show {by_name[0]}, by its name, or {outer[0]}, by its folder", names, offers)
    return outer


def _person_in(stem: str) -> str:
    match = _PERSON_IN_STEM.search(stem)
    return match[1] or match[2] if match else stem


def _people_by_pattern(names: Sequence[str], pattern: str) -> list[str]:
    """The pattern's first group, found in the file's name or, if the pattern has a slash, in its path."""
    try:
        expression = re.compile(pattern)
    except re.error as error:
        raise InputError(f"dataset.pattern={pattern} is not a regular expression: {error}") from error
    group = expression.groupindex.get("person", min(1, expression.groups))
    people = []
    for name in names:
        match = expression.search(name if "/" in pattern else name.rpartition("/")[2])
        if not match or not match[group]:
            raise InputError(f"dataset.pattern={pattern} finds no person in {name}")
        people.append(match[group])
    return people


def _is_grouping(people: list[str]) -> bool:
    """Whether there are several people, and most pictures are not the only one of theirs."""
    counts = Counter(people)
    return len(counts) > 1 and 2 * sum(count == 1 for count in counts.values()) < len(people)


def _same_groups(first: list[str], second: list[str]) -> bool:
    return len(set(first)) == len(set(second)) == len(set(zip(first, second, strict=True)))


def _some(people: list[str]) -> str:
    distinct = list(dict.fromkeys(people))
    return ", ".join(distinct[:3]) + ", ..." * (len(distinct) > 3)


def _outline(people: list[str]) -> str:
    return f"{len(set(people))} {'people' if len(set(people)) > 1 else 'person'} in {len(people)} pictures"


def _refuse(cause: str, names: Sequence[str], patterns: Sequence[str]) -> NoReturn:
    """Raise the cause, with those of the patterns that do group these names, and the people that each finds."""
    found: dict[str, list[str]] = {}
    for pattern in patterns:
        with suppress(InputError):
            people = _people_by_pattern(names, pattern)
            is_new = not any(_same_groups(people, other) for other in found.values())
            if _is_grouping(people) and is_new and not all(map(side_of, set(people))):
                found[pattern] = people
    likeliest = sorted(found, key=lambda pattern: all(map(names_circumstance, set(found[pattern]))))[:_MOST_OFFERS]
    offers = [f"dataset.pattern='{p}' for {len(set(found[p]))} people ({_some(found[p])})" for p in likeliest]
    if offers:
        raise InputError(f"{cause}; choose {' or '.join(offers)}")
    raise InputError(f"{cause}; use a subfolder for each person, a list of files and people, or dataset.pattern=REGEX")
