"""A PDF's own text, with its bold and italic, where it can be trusted."""

import ctypes
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any, NamedTuple

import pypdfium2.raw as raw
from msgspec.structs import replace

from pipeline.language import DEFAULT, known_codes
from pipeline.language.lexicon import load_lexicon
from pipeline.model.boxes import union
from pipeline.model.reading import Box, Point, Word
from pipeline.ocr.scan.lines.phrase import UNREADABLE
from pipeline.ocr.scan.load.visibility import Glyph, are_seen

_INVISIBLE = 3
_ITALIC_FLAG = 1 << 6
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
# As shares of the height of the character before: the most that a superscript measures, and the least that it rises.
_SMALLER, _RISE = 0.85, 0.15
# Word processors map the Symbol and Wingdings fonts into the private area, from U+F000.
_PRIVATE = range(0xF020, 0xF100)
_SYMBOL = dict(zip(b"\xb7\xb4\xb3\xa3\xb1\xae\xac\xb0\xb8\xb9\x2d\x2b\x3d", "•×≥≤±→←°÷≠-+=", strict=True))
_WINGDINGS_BULLETS = b"\x6c\x6e\x71\x75\x76\x77\x9f\xa7\xa8\xb7\xd8\xfc"
# As shares of the height of the character before: the most that a superscript rises, and that it stands off.
_HIGHEST_RISE, _STANDS_OFF = 0.7, 0.25
# Shares of a character's size: how far the next of its word may be off its line, off its column, and away.
_OFF_THE_LINE, _OFF_THE_COLUMN, _WIDEST_GAP = 0.6, 0.2, 0.3
# A sound layer has at most this share of unmapped signs. Its language is told from so many words.
_MOST_UNMAPPED, _FEWEST_WORDS, _MOST_WORDS = 0.05, 8, 200
# In a sound layer, these shares at least: of the characters are letters or digits, and of the words are known.
_LEAST_ALPHANUMERIC, _LEAST_KNOWN = 0.5, 0.5
# Code points: the soft and the typographic hyphen, Symbol's bullet, and the first that is past Unicode.
_HYPHENS, _PRIVATE_BULLET, _END_OF_UNICODE = (0xAD, 0x2010), 0xF0B7, 0x110000
_FONT_NAME_BYTES = 200


class _Character(NamedTuple):
    text: str
    at: int
    # The box of its type, and the point where it stands on the baseline, in pixels.
    box: Box
    foot: Point
    follows_a_space: bool
    glyph: Glyph


def layer_words(page: Any, to_pixels: Callable[[float, float], Point]) -> list[Word]:
    """The page's words that can be seen. One that is partly hidden is left to be read from the picture."""
    words: list[Word] = []
    hidden: set[int] = set()
    last: _Character | None = None
    with closing(page.get_textpage()) as text:
        characters = list(_characters(text, to_pixels))
        for character, is_seen in zip(characters, are_seen(page, [each.glyph for each in characters]), strict=True):
            letter = character.text
            is_next = last is not None and not character.follows_a_space
            if last and is_next and _is_raised(character, last):
                letter = letter.translate(_RAISED)
            elif last and is_next and character.at == last.at + 1 and _touches(last.box, character.box):
                last = character
            else:
                words.append(Word("", character.box, None, None, *_style(*_font(text, character.at))))
                last = character
            last = last._replace(at=character.at)
            words[-1].text += letter
            words[-1].box = union([words[-1].box or character.box, character.box])
            if not is_seen and letter.isalnum():
                hidden.add(len(words) - 1)
    return [replace(w, text=unicodedata.normalize("NFC", w.text)) for at, w in enumerate(words) if at not in hidden]


def _characters(text: Any, to_pixels: Callable[[float, float], Point]) -> Iterator[_Character]:
    """The page's characters. Text that is set to draw nothing is some other program's OCR, and is left out."""
    follows_a_space = False
    for index in range(text.count_chars()):
        character, owner = _spelt(text, index), raw.FPDFText_GetTextObject(text, index)
        if character.isspace() or not owner or raw.FPDFTextObj_GetTextRenderMode(owner) == _INVISIBLE:
            follows_a_space |= not raw.FPDFText_IsGenerated(text, index)
            continue
        left, bottom, right, top = text.get_charbox(index, loose=True)
        (x0, y0), (x1, y1) = to_pixels(left, top), to_pixels(right, bottom)
        x, y = ctypes.c_double(), ctypes.c_double()
        raw.FPDFText_GetCharOrigin(text, index, x, y)
        box, glyph = (min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)), Glyph(owner, text.get_charbox(index))
        yield _Character(character, index, box, to_pixels(x.value, y.value), follows_a_space, glyph)
        follows_a_space = False


def _spelt(text: Any, index: int) -> str:
    code = raw.FPDFText_GetUnicode(text, index)
    if raw.FPDFText_IsHyphen(text, index) == 1 or code in _HYPHENS:
        return "-"
    if code in _PRIVATE:
        font = _font(text, index)[0]
        if "symbol" in font and code & 0xFF in _SYMBOL:
            return _SYMBOL[code & 0xFF]
        if code == _PRIVATE_BULLET or (re.search("symbol|dings", font) and code & 0xFF in _WINGDINGS_BULLETS):
            return "•"
    character = chr(code) if code < _END_OF_UNICODE else UNREADABLE
    is_meaningless = unicodedata.category(character) in ("Co", "Cn", "Cs", "Cc") and not character.isspace()
    return UNREADABLE if is_meaningless else character


def _is_raised(character: _Character, base: _Character) -> bool:
    """Whether a character is a superscript to `base`, the last one that stands on the line."""
    height, own = base.box[3] - base.box[1], character.box[3] - character.box[1]
    reach = _STANDS_OFF * height + (own if character.at - base.at == 1 else 0)
    is_near = base.box[0] < character.box[0] < base.box[2] + reach
    return (
        is_near
        and own < _SMALLER * height
        and _RISE * height < base.foot[1] - character.foot[1] < _HIGHEST_RISE * height
    )


def _touches(one: Box, other: Box) -> bool:
    gap = max(other[0] - one[2], one[0] - other[2], other[1] - one[3], one[1] - other[3])
    is_aligned = abs(one[3] - other[3]) < _OFF_THE_LINE * (one[3] - one[1]) or abs(
        one[0] - other[0]
    ) < _OFF_THE_COLUMN * (one[2] - one[0])
    return is_aligned and gap < _WIDEST_GAP * max(one[3] - one[1], one[2] - one[0])


def _font(text: Any, index: int) -> tuple[str, int]:
    """Its name in lower case, and its flags."""
    name, flags = ctypes.create_string_buffer(_FONT_NAME_BYTES), ctypes.c_int()
    raw.FPDFText_GetFontInfo(text, index, name, len(name), ctypes.byref(flags))
    return name.value.decode(errors="replace").lower(), flags.value


def _style(font: str, flags: int) -> tuple[bool, bool]:
    is_bold = re.search("bold|black|heavy|demi", font) is not None
    return is_bold, bool(flags & _ITALIC_FLAG or re.search("italic|oblique", font))


def is_sound(words: list[Word], lang: str | None) -> bool:
    """Whether a text layer can be believed.

    A font with a broken map to Unicode gives boxes, or letters that spell no language.
    """
    text = " ".join(word.text for word in words)
    is_unmapped = text.count(UNREADABLE) > _MOST_UNMAPPED * len(text)
    if is_unmapped or sum(map(str.isalnum, text)) < _LEAST_ALPHANUMERIC * len(text):
        return False
    sample = re.findall(r"[^\W\d_]{3,}", text)[:_MOST_WORDS]
    lexicons = (load_lexicon(code) for code in ([lang] if lang else sorted(known_codes(), key=DEFAULT.__ne__)))
    return len(sample) < _FEWEST_WORDS or any(
        sum(map(each.in_dictionary, sample)) > _LEAST_KNOWN * len(sample) for each in lexicons
    )
