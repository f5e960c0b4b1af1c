"""Which language a text is in."""

import re
from functools import cache
from typing import Any

from pipeline.language import DEFAULT, Language, known_codes, load_language
from pipeline.language.lexicon import load_lexicon
from pipeline.text.normalise import fold, folded_words

_SAMPLE, _SAMPLED_WORDS = 50_000, 300
# From this share of unknown words, another language is considered, and taken from this chance.
_UNKNOWN, _LIKELY = 0.3, 0.6
_FEWEST_WORDS = 3
# Evidence is counted in function words. The default language starts with this many.
_HEAD_START = 1.5
# Accented letters count too, up to one for this many words.
_WORDS_PER_ACCENT = 10
# Those that games are published in. Their regional cousins would only split the chances.
_CANDIDATES = "fr en de es it pt nl pl cs sk hu ro sv da no fi ca el ru uk tr ja ko zh la"


def detect_language(text: str) -> Language:
    """One of those that we correct, unless its dictionary lacks too many of the words."""
    text = text[:_SAMPLE]
    ours = _likeliest_of_ours(text)
    lexicon = load_lexicon(ours.code)
    words = re.findall(r"\b[^\W\d_]{3,}\b", text)[:_SAMPLED_WORDS]
    unknown = sum(not lexicon.is_word(word) and not lexicon.listed_spellings(word) for word in words)
    if len(words) < _FEWEST_WORDS or unknown < _UNKNOWN * len(words):
        return ours
    code, chance = _identifier().classify(text.lower())
    return load_language(code) if chance > _LIKELY else ours


def _likeliest_of_ours(text: str) -> Language:
    words = folded_words(text)

    def evidence(language: Language) -> float:
        common = {fold(word) for word in language.function_words if len(word) > 1}
        accented = sum(text.count(letter) for letter in language.accents + language.foreign_accents)
        head_start = _HEAD_START if language.code == DEFAULT else 0
        return sum(word in common for word in words) + min(accented, len(words) / _WORDS_PER_ACCENT) + head_start

    return max(map(load_language, known_codes()), key=evidence)


@cache
def _identifier() -> Any:
    """It takes most of a second to load."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages(_CANDIDATES.split())
    return identifier
