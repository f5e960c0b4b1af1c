"""Reads a deck's cards together, since they share a layout."""

import math

from pipeline.model.doubt import Doubt, Reason
from pipeline.model.reading import Region
from pipeline.ocr.scan.layout import fields, roles
from pipeline.ocr.scan.layout.badges import find_badges
from pipeline.ocr.scan.layout.cardface import card_region, settle_art, without_emblems
from pipeline.ocr.scan.layout.cardnumbers import find_numbering
from pipeline.ocr.scan.layout.copies import compare_copies
from pipeline.ocr.scan.layout.credits import find_credits
from pipeline.ocr.scan.layout.doubles import without_doubles
from pipeline.ocr.scan.layout.face import Face
from pipeline.ocr.scan.layout.flow import rows_of
from pipeline.ocr.scan.layout.icons import IconSet
from pipeline.ocr.scan.layout.lookalikes import review_icons
from pipeline.ocr.scan.layout.rereading import read_gaps
from pipeline.ocr.scan.layout.titles import find_titles
from pipeline.ocr.scan.layout.typelines import find_type_lines, reclaim_fields, reclaim_from_titles
from pipeline.ocr.scan.layout.zones import line_up
from pipeline.ocr.scan.lines.reader import Reader

_MANY_CARDS = 8
_MOST_PIXELS_HELD = 35_000_000


def read_deck(faces: list[Face], icons: IconSet, reader: Reader) -> list[Region]:
    if sum(math.prod(face.scan.size) for face in faces) < _MOST_PIXELS_HELD:
        for face in faces:
            face.hold(reader.pool)
    layouts = [own for way in (False, True) if (own := [face for face in faces if face.is_landscape == way])]
    for own in layouts:
        _give_parts(own, reader)
    review_icons(faces, reader)
    compare_copies(faces, reader.lexicon)
    _without_a_lone_blot(faces)
    printed = []
    for face in faces:
        named = [*face.title, *(phrase for field in face.fields for phrase in field.phrases)]
        for phrase in named:
            without_emblems(phrase)
        printed += [*face.rules, *named]
    icons.name(printed)
    regions = list(reader.pool.map(lambda face: card_region(face, reader.lexicon.language), faces))
    for own in layouts:
        settle_art(own)
    return regions


def _without_a_lone_blot(faces: list[Face]) -> None:
    """In a deck that has no other icon, one at either end of a line over the art is a streak of that art."""
    found = [(face, phrase) for face in faces for phrase in face.rules for _ in phrase.icons]
    if len(faces) < _MANY_CARDS or len(found) != 1:
        return
    face, phrase = found[0]
    words = next(row.words for row in rows_of(face.rules) if any(phrase is each for each in row.phrases))
    box = phrase.icons[0].box
    if face.scan.is_plain or len(words) < 2 or box not in (words[0].box, words[-1].box):
        return
    face.doubts.append(Doubt(words[1 if box == words[0].box else -2].text, Reason.UNREADABLE, []))
    if len(phrase.words) > 1:
        phrase.words, phrase.icons = [word for word in phrase.words if word.box != box], []
    else:
        face.rules = [each for each in face.rules if each is not phrase]


def _give_parts(faces: list[Face], reader: Reader) -> None:
    line_up(faces)
    for face in faces:
        own = without_doubles(face.scan.phrases)
        face.scan.phrases = [phrase for phrase in own if phrase.is_a_word or not face.is_on_the_cut(phrase.box)]
    sizes = roles.type_sizes(faces)
    find_credits(faces, sizes, reader.lexicon)
    find_titles(faces, sizes)
    roles.find_rules(faces, sizes)
    find_type_lines(faces, reader.lexicon.language)
    find_badges(faces, reader)
    fields.find_lines(faces, sizes, reader.lexicon)
    reclaim_fields(faces)
    reclaim_from_titles(faces)
    read_gaps(faces, reader)
    find_numbering(faces, fields.name_fields(faces))
