"""Two texts, word by word. Apostrophes, quotes, spaces, markup and capitals are mere typography."""

import re
from difflib import SequenceMatcher

from pipeline.model.difference import Edit
from pipeline.text.markup import parse
from pipeline.text.normalise import fold

# A sign stays with its number, and a leading space with its word.
_TOKEN = re.compile(r"\s*(?:\[\[[\w:+*/?-]+\]\]|[+−–-]?\d+(?:[.,]\d+)?\w*\+?|\w+['’]?|\.\.\.|\S)")
_PLAIN = str.maketrans("«»“”‘−–—‐‑", '""""\'-----')
_CONTEXT_WORDS = 9


def _tokens(text: str) -> list[str]:
    text = re.sub(r"(?m)^- ", "", text).replace("\u00ad", "")
    words = "".join(f"[[{run.text}]]" if run.icon else run.text for run in parse(text))
    return _TOKEN.findall(re.sub(r"[ \n]+", " ", words))


def _keys(tokens: list[str]) -> list[str]:
    keys = [fold(token.strip().translate(_PLAIN)) for token in tokens]
    return keys[:-1] if keys[-1:] == ["."] else keys


def gist(text: str) -> str:
    return " ".join(_keys(_tokens(text)))


def word_diff(old: str, new: str) -> list[tuple[Edit, str]]:
    """Nothing where the texts say the same."""
    before, after = _tokens(old), _tokens(new)
    keys = _keys(before)
    runs: list[tuple[Edit, list[str]]] = []
    # How the old text spells the last word that stayed.
    last_kept = ""

    def change(removed: list[str], added: list[str]) -> None:
        # "au moins" → "moins de" reads better whole than as two edits around one word.
        between = runs.pop()[1] if len(runs) > 1 and runs[-1][0] == "same" and len(runs[-1][1]) == 1 else []
        if not runs or runs[-1][0] == "same":
            runs.extend([("removed", []), ("added", [])])
        runs[-2][1].extend([last_kept, *removed] if between else removed)
        runs[-1][1].extend(between + added)

    for tag, i, end, j, other_end in SequenceMatcher(None, keys, _keys(after), autojunk=False).get_opcodes():
        if tag != "equal":
            change(before[i:end], after[j:other_end])
            continue
        for one, other in zip(before[i:end], after[j:other_end], strict=True):
            if _differ_by_an_accent(one, other):
                change([one], [other])
                continue
            last_kept = one
            if runs and runs[-1][0] == "same":
                runs[-1][1].append(other)
            else:
                runs.append(("same", [other]))
    if all(edit == "same" for edit, _ in runs):
        return []
    runs.append(("same", after[len(_keys(after)) :]))
    return [(edit, _joined(edit, words, index, len(runs))) for index, (edit, words) in enumerate(runs) if words]


def _differ_by_an_accent(one: str, other: str) -> bool:
    """ou and où are two words; ETAT and ÉTAT are one."""
    pairs = zip(one.strip(), other.strip(), strict=False)
    return any(a != b and a.islower() and b.islower() and fold(a) == fold(b) for a, b in pairs)


def _joined(edit: Edit, words: list[str], index: int, count: int) -> str:
    """A long stretch that did not change is cut down to its ends."""
    head = words[:_CONTEXT_WORDS] if index > 0 else []
    tail = words[-_CONTEXT_WORDS:] if index < count - 2 else []
    if edit == "same" and len(words) > len(head) + len(tail) + _CONTEXT_WORDS:
        words = [*head, " […]", *tail]
    return "".join(words)
