"""Copies of one card, each read apart, lend one another the words that they are sure of."""

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from pipeline.language.lexicon import Lexicon
from pipeline.model.reading import Word
from pipeline.ocr.scan.cards.lattice import sameness
from pipeline.ocr.scan.layout.face import Face
from pipeline.ocr.scan.lines.phrase import UNREADABLE
from pipeline.ocr.scan.lines.weigh import is_real, numbers_in

_SAME_TEXT, _SAME_PICTURE, _SAME_WORD = 85, 0.85, 70
# In pixels, the side at which two cards' pictures are compared.
_COMPARED_AT = 24


def compare_copies(faces: list[Face], lexicon: Lexicon) -> None:
    families: list[tuple[str, list[Face]]] = []
    for face in faces:
        text = " ".join(word.text for word in _words(face))
        alike = (family for other, family in families if fuzz.ratio(text, other, score_cutoff=_SAME_TEXT))
        copies = (f for f in alike if sameness([f[0].scan.glance, face.scan.glance], _COMPARED_AT) > _SAME_PICTURE)
        if family := next(copies, None):
            family.append(face)
        else:
            families.append((text, [face]))
    for _, family in families:
        best = max(family, key=lambda face: sum(word.is_sure for word in _words(face)))
        for face in family:
            _lend(_words(face), _words(best), lexicon)
        for face in family:
            _lend(_words(best), _words(face), lexicon)


def _words(face: Face) -> list[Word]:
    phrases = (*face.title, *sorted(face.rules, key=lambda p: p.box[1]), *(p for f in face.fields for p in f.phrases))
    return [word for phrase in phrases for word in phrase.words if word.text != UNREADABLE]


def _lend(lender: list[Word], borrower: list[Word], lexicon: Lexicon) -> None:
    """Settles a card's doubted words from its copy. Twins look alike too, so a sure word or a number never changes."""
    for op in Levenshtein.opcodes([word.text for word in lender], [word.text for word in borrower]):
        for sure, unsure in zip(lender[op.src_start : op.src_end], borrower[op.dest_start : op.dest_end], strict=False):
            if not sure.is_sure or unsure.is_sure or numbers_in(sure.text + unsure.text + (unsure.other or "")):
                continue
            is_garbled = not is_real(unsure.text, lexicon) and fuzz.ratio(sure.text, unsure.text) >= _SAME_WORD
            if sure.text in (unsure.text, unsure.other) or (is_garbled and is_real(sure.text, lexicon)):
                unsure.text, unsure.confidence, unsure.other = sure.text, sure.confidence, None
