"""What a change of words may leave wrong around it."""

import re
from collections import Counter
from collections.abc import Iterable

from pipeline.language import Language
from pipeline.model.corrections import Fix
from pipeline.model.doubt import Doubt, Reason
from pipeline.text.markup import plain
from pipeline.text.normalise import fold
from pipeline.text.search import occurrences


def other_forms(entry: Fix, texts: Iterable[str]) -> Counter[str]:
    """A renamed term's plural and other cases, which may or may not be the same term."""
    pattern = re.compile(r"(?i)\b" + r"[sx]?\s+".join(map(re.escape, entry.find.split())) + r"[sx]?\b")
    found = (match[0] for text in texts for match in pattern.finditer(plain(text)))
    return Counter(form for form in found if not occurrences(form.lower(), entry.replace.lower()))


def broken_elision(before: str, old: str, new: str, language: Language) -> Doubt | None:
    """A doubt if the new word no longer fits its article, as in "la épée" or "l’lance".

    The article depends on the gender too, so a person must choose it.
    """
    article = re.search(r"(\w+)(['’]| )$", before)
    if not article or not (old[:1].isalpha() and new[:1].isalpha()):
        return None
    was_vowel, is_vowel = (fold(words)[0] in language.vowels for words in (old, new))
    stem, word = article[1] if article[2] != " " else article[1][:-1], new.split()[0]
    elides = stem.lower() in language.elisions and (article[2] != " " or article[1].lower() in language.elided_words)
    if was_vowel == is_vowel or not elides or is_vowel == (article[2] != " "):
        return None
    whole = [f"{each} {word}" for each in sorted(language.elided_words) if each[:-1] == stem.lower()]
    return Doubt(article[0] + word, Reason.UNUSUAL_PHRASE, [f"{stem}’{word}"] if is_vowel else whole)
