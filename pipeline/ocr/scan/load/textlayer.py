"""A PDF's own text, with its bold and italic, where it can be trusted."""

import ctypes
import re
import unicodedata
from contextlib import closing
from typing import Any

import pypdfium2.raw as raw

from pipeline.language import DEFAULT, known_codes
from pipeline.language.lexicon import load_lexicon
from pipeline.model.geometry import union
from pipeline.model.reading import Box, Word
from pipeline.ocr.scan.lines.phrase import UNREADABLE

_INVISIBLE = 3
_ITALIC_FLAG = 1 << 6


def layer_words(page: Any, bitmap: Any) -> list[Word]:
    """Invisible text is some other program's OCR, and is left out."""
    to_pixels = bitmap.get_posconv(page).to_bitmap
    words: list[Word] = []
    last: Box | None = None
    with closing(page.get_textpage()) as text:
        for index in range(text.count_chars()):
            character = _character(raw.FPDFText_GetUnicode(text, index), raw.FPDFText_IsHyphen(text, index))
            owner = raw.FPDFText_GetTextObject(text, index)
            if character.isspace() or not owner or raw.FPDFTextObj_GetTextRenderMode(owner) == _INVISIBLE:
                last = None
                continue
            left, bottom, right, top = text.get_charbox(index, loose=True)
            (x0, y0), (x1, y1) = to_pixels(left, top), to_pixels(right, bottom)
            box = (min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))
            if last and _touches(last, box):
                words[-1].text += character
                words[-1].box = union([words[-1].box or box, box])
            else:
                words.append(Word(character, box, None, None, *_style(text, index)))
            last = box
    for word in words:
        word.text = unicodedata.normalize("NFC", word.text)
    return words


def _character(code: int, is_hyphen: int) -> str:
    if is_hyphen == 1 or code in (0xAD, 0x2010):
        return "-"
    character = chr(code) if code < 0x110000 else UNREADABLE
    is_meaningless = unicodedata.category(character) in ("Co", "Cn", "Cs", "Cc") and not character.isspace()
    return UNREADABLE if is_meaningless else character


def _touches(one: Box, other: Box) -> bool:
    gap = max(other[0] - one[2], one[0] - other[2], other[1] - one[3], one[1] - other[3])
    is_aligned = abs(one[3] - other[3]) < 0.6 * (one[3] - one[1]) or abs(one[0] - other[0]) < 0.2 * (one[2] - one[0])
    return is_aligned and gap < 0.3 * max(one[3] - one[1], one[2] - one[0])


def _style(text: Any, index: int) -> tuple[bool, bool]:
    name, flags = ctypes.create_string_buffer(200), ctypes.c_int()
    raw.FPDFText_GetFontInfo(text, index, name, len(name), ctypes.byref(flags))
    font = name.value.decode(errors="replace").lower()
    is_bold = re.search("bold|black|heavy|demi", font) is not None
    return is_bold, bool(flags.value & _ITALIC_FLAG or re.search("italic|oblique", font))


def is_sound(words: list[Word], lang: str | None) -> bool:
    """A font with a broken map to Unicode gives boxes, or letters that spell no language."""
    text = " ".join(word.text for word in words)
    if text.count(UNREADABLE) > 0.05 * len(text) or sum(map(str.isalnum, text)) < 0.5 * len(text):
        return False
    sample = re.findall(r"[^\W\d_]{3,}", text)[:200]
    lexicons = (load_lexicon(code) for code in ([lang] if lang else sorted(known_codes(), key=DEFAULT.__ne__)))
    return len(sample) < 8 or any(sum(map(each.in_dictionary, sample)) > 0.5 * len(sample) for each in lexicons)
