"""What a text states that no translation may change: numbers with their signs and comparisons, dice and icons."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

from pipeline.language import Language, load_language
from pipeline.text.markup import ICON
from pipeline.text.normalise import fold

_FIGURES = r"\d{1,3}(?:[ ,\u00a0\u202f]000)+(?!\d)|\d+(?:[.,]\d{1,2}(?!\d|,\d))?"
_SIGNED = re.compile(
    rf"(?P<icon>{ICON})"
    rf"|(?P<sign>\+\s?|(?<![\d-])(?<!\d\s)[-−–](?=\w)|−\s|[×x](?=\d))?"
    rf"(?:(?<![^\W_])(?P<dice>\d*[dD]\d+)|(?P<figure>{_FIGURES})|(?<![^\W_])(?P<unknown>[XY])(?![\w'’-]))"
    rf"(?P<after>\+(?!\s?\d)|\s?%)?"
    rf"|(?P<word>[^\W\d_]+)|(?P<symbol>[<>≤≥])|(?P<stop>[.,;:!?()\n])"
)
_SYMBOLS = {"<": "<", ">": ">", "≤": "<=", "≥": ">="}
# How many words may stand between a number and a comparison that follows it, as in "3 cards or more".
_WORDS_BETWEEN = 3
_CENTIMETRES_TO_AN_INCH = 2.5


class Quantity(NamedTuple):
    """`value` is as "+3", "2d6" or "[[coin:2]]". One that is not `firm` may be no number at all, as "a" or "une"."""

    value: str
    comparison: str
    span: tuple[int, int]
    firm: bool = True
    unit: str = ""

    def says(self, other: "Quantity") -> bool:
        if self.comparison != other.comparison:
            # "Up to a maximum" compares nothing.
            is_idle = any(not each.firm and each.comparison for each in (self, other))
            return is_idle and self.value == other.value and "" in (self.comparison, other.comparison)
        if {self.unit, other.unit} == {"cm", "inch"} and all(each.value.isdecimal() for each in (self, other)):
            inches, centimetres = (self, other) if self.unit == "inch" else (other, self)
            return int(inches.value) * _CENTIMETRES_TO_AN_INCH == int(centimetres.value)
        return self.value == other.value


def quantities_of(text: str, language: Language, icons: Mapping[str, str]) -> list[Quantity]:
    """`icons` gives one name to those that are the same picture."""
    # Stars become spaces, so that spans hold.
    tokens = list(_SIGNED.finditer(text.replace("*", " ").replace("\\", " ")))
    words = [fold(token["word"] or token["stop"] or "") for token in tokens]
    phrases = list(_comparisons(words, language))
    found = []
    for index, token in enumerate(tokens):
        if not (value := _value(token, language, icons)):
            continue
        is_firm = words[index] not in language.loose_numbers
        first = last = index
        comparison = _SYMBOLS.get(tokens[index - 1]["symbol"] or "", "") if index else ""
        for start, end, sign, follows in [] if token["icon"] or comparison else phrases:
            between = tokens[index + 1 : start]
            is_near = len(between) <= _WORDS_BETWEEN and all(each["word"] or each["icon"] for each in between)
            is_next = any(each["figure"] for each in tokens[end : end + 2]) and end - start == 1
            is_after = start > index and is_near and not is_next and (is_firm or not between)
            if is_after if follows else end == index:
                first, last, comparison = min(start, index), max(end - 1, index), sign
                break
        if value.endswith("+") and not comparison:
            value, comparison = value[:-1], ">="
        is_firm |= bool(comparison) and words[index] not in language.articles
        unit = language.lengths.get("".join(words[index + 1 : index + 2]), "")
        unit = "inch" if text[token.end() : token.end() + 1] in ('"', "”", "″") else unit
        found.append(Quantity(value, comparison, (tokens[first].start(), tokens[last].end()), is_firm, unit))
    return found


def _value(token: re.Match[str], language: Language, icons: Mapping[str, str]) -> str:
    if token["icon"]:
        name, colon, borne = token["icon"][2:-2].partition(":")
        before = re.search(r"[+−-](?=\s?$)", token.string[max(0, token.start() - 2) : token.start()])
        sign = before[0].replace("−", "-") if before and borne else ""
        return f"{sign}[[{icons.get(name, name)}{colon}{borne}]]"
    if token["word"]:
        return str(language.numbers.get(fold(token["word"]), ""))
    if not (bare := token["dice"] or token["figure"] or token["unknown"]):
        return ""
    bare = re.sub(r"^1(?=d)|[ ,\u00a0\u202f](?=000)", "", bare.lower()).replace(",", ".")
    sign = re.sub("[−–]", "-", (token["sign"] or "").strip()).replace("x", "×")
    return sign + bare + (token["after"] or "").strip()


def _comparisons(words: list[str], language: Language) -> Iterator[tuple[int, int, str, bool]]:
    """Each one's first word, its end, its sign, and whether it follows its number. The longest come first."""
    for phrase, sign, follows in _phrases_of(language.code):
        for start in range(len(words)):
            if words[start] == phrase[0] and words[start : start + len(phrase)] == phrase:
                yield start, start + len(phrase), sign, follows


@cache
def _phrases_of(code: str) -> list[tuple[list[str], str, bool]]:
    listed = [
        (re.findall(r"\w+", fold(phrase)), sign, phrase.startswith("#"))
        for sign, phrases in load_language(code).comparisons.items()
        for phrase in phrases
    ]
    return sorted(listed, key=lambda each: (each[2], -len(each[0])))


def unmatched(ours: list[Quantity], theirs: list[Quantity]) -> tuple[list[Quantity], list[Quantity]]:
    """The firm ones of each side that the other does not have; or else the numbers that have changed places."""
    left, right = list(ours), list(theirs)
    for wants_firm in (True, False):
        for one in list(left):
            alike = (other for other in right if one.says(other) and (one.firm or other.firm))
            if other := next((each for each in alike if (one.firm and each.firm) or not wants_firm), None):
                left.remove(one)
                right.remove(other)
    left, right = [each for each in left if each.firm], [each for each in right if each.firm]
    if left or right:
        return left, right
    figures = [[each for each in side if each.firm and "[[" not in each.value] for side in (ours, theirs)]
    pairs = list(zip(*figures, strict=True)) if len(figures[0]) == len(figures[1]) else []
    is_same_set = sorted(each.value for each in figures[0]) == sorted(each.value for each in figures[1])
    swapped = [(one, other) for one, other in pairs if is_same_set and not one.says(other)]
    return [one for one, _ in swapped], [other for _, other in swapped]
