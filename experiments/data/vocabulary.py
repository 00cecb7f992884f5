"""What the usual names of variables, columns and folders mean, in any letter case and spelling."""

import re

TRAIN, TEST, VALIDATION = "train", "test", "validation"

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SIDES = {
    TRAIN: "train(?:ing)?|gallery|enroll?(?:ed|ment)?",
    TEST: "test(?:ing)?|probe|query|queries",
    VALIDATION: "val|valid|validation",
}
_SHORT_SIDES = {TRAIN: "tr|trn", TEST: "te|tt|ts|tst", VALIDATION: "va"}
_GLUED = "[xy]|is|new|sets?|dat|data(?:base|set)?|images?|imgs?|faces?|fea|gnd|labs?|labels?|ls|idx|ind[a-z]*|ids?|mask"

_PERSON = {"person", "people", "subject", "subj", "identity", "identities", "individual", "who"}
_LABEL = {"label", "lab", "gnd", "target", "class", "classes", "y", "name", "id"}
_SPLIT = {"split", "set", "partition", "usage", "phase", "mode"}
#: What an image may be sorted by, other than its person.
_CIRCUMSTANCE = {
    *("session", "day", "date", "batch", "take", "shot", "trial", "fold", "part", "group", "set", "subset"),
    *("cam", "camera", "pose", "view", "left", "right", "frontal", "profile", "light", "lighting", "illumination"),
    *("gender", "sex", "male", "female", "men", "women", "age", "glasses", "emotion", "expression"),
    *("angry", "anger", "disgust", "fear", "happy", "neutral", "sad", "surprise", "surprised"),
}


def words_of(name: str) -> list[str]:
    """`trainIdx`, `TRAIN_IDX` and `train idx 2` are all ["train", "idx"]."""
    return [word.lower() for word in _WORD.findall(name)]


def _side_of_word(word: str, short: bool) -> str | None:
    for side, spellings in _SIDES.items():
        core = f"{spellings}|{_SHORT_SIDES[side]}" if short else spellings
        if re.fullmatch(f"(?:{_GLUED})?(?:{core})(?:s|{_GLUED})?", word):
            return side
    return None


def side_of(name: str, *, short: bool = False) -> str | None:
    """The side of a split that a name speaks of. `short` allows `Xtr`, which in a file's name could be initials."""
    return next(filter(None, (_side_of_word(word, short) for word in words_of(name))), None)


def without_side(name: str) -> str:
    """`train_s01` is `s01`."""
    return _WORD.sub(lambda word: "" if _side_of_word(word[0].lower(), False) else word[0], name).strip("._- ")


def _is_only(name: str, wanted: set[str], allowed: set[str]) -> bool:
    words = [word if word in wanted else word.removesuffix("s") for word in words_of(name.rpartition(".")[2])]
    return bool(wanted.intersection(words)) and all(w in wanted | allowed or _side_of_word(w, True) for w in words)


def names_people(name: str) -> bool:
    """Such as `subject_id`, but not `subject_age`."""
    return _is_only(name, _PERSON, _LABEL | {"no", "number"})


def names_labels(name: str) -> bool:
    """Such as `gnd` or `y_train`."""
    return _is_only(name, _LABEL, {"face", "set"})


def names_split(name: str) -> bool:
    """Such as `Split` or `partition`."""
    return _is_only(name, _SPLIT, {"data", "eval"})


def names_circumstance(name: str) -> bool:
    """Such as `session2`, `group_a` or `gender`."""
    return _is_only(name, _CIRCUMSTANCE, {"id", "label", *"abcdefghijklmnopqrstuvwxyz"} - {"x", "y"})


def names_indices(name: str) -> bool:
    """Such as `trainIdx` or `idx_te`."""
    return bool(side_of(name, short=True) and re.search(r"idx|ind(ex|ices|s)?\b", " ".join(words_of(name))))


def names_only_a_side(name: str) -> bool:
    """Such as `isTest`, `train_mask` or `gallery`, but not `ytrain`."""
    sides, filler = "|".join(_SIDES.values()), "(is|in|for|mask|flag|set|rows)?"
    return bool(re.fullmatch(f"{filler}({sides}){filler}", "".join(words_of(name.rpartition(".")[2]))))
