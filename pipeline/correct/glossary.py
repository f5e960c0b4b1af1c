"""Drafts a game file from the terms that a text keeps using."""

import re
from collections import Counter

import tomlkit

from pipeline.language.lexicon import load_lexicon
from pipeline.text.tokens import starts_sentence

_CAPITALISED = r"[A-ZÀ-ÝŒ][a-zà-ÿœ]+"
_PHRASE = re.compile(rf"\b{_CAPITALISED}(?:(?: | (?:de|du|des|à|of) | d['’]|-){_CAPITALISED})+\b")


def draft_game(text: str, name: str, lang: str, titles: list[str]) -> str:
    """Recurring words that the dictionary lacks, and recurring phrases in capitals, commonest first."""
    lexicon = load_lexicon(lang)
    words = re.findall(r"\b[^\W\d_]{2,}\b(?!['’])", text)
    # A word that only lost its accent is a misreading, however often it comes.
    counts = Counter(w for w in words if not lexicon.is_word(w) and (len(w) < 4 or not lexicon.spellings(w)))
    for match in _PHRASE.finditer(text):
        first, _, rest = match[0].partition(" ")
        opens = starts_sentence(text, match.start()) or first.lower() in lexicon.language.function_words
        if phrase := (_PHRASE.search(rest) if opens else match):
            counts[phrase[0]] += 1
    totals = Counter(term.lower() for term in counts.elements())
    spellings = {term.lower(): term for term, _ in reversed(counts.most_common())}
    game = tomlkit.document()
    game.add(tomlkit.comment("A draft: delete what is no term, and save it in corrections/games/."))
    game.update({"format": 1, "name": name, "lang": lang})
    terms = [spellings[key] for key, count in totals.most_common() if count > 1]
    for key, values in (("terms", terms), ("titles", list(dict.fromkeys(filter(None, titles))))):
        array = tomlkit.array()
        array.extend(values)
        game[key] = array.multiline(True)
    return tomlkit.dumps(game)
