"""Keeps a deck's backs: one picture if they are all alike, and else each kind as a card of its own."""

from collections.abc import Callable

from pipeline.errors import Message
from pipeline.model.doubt import Doubt, Reason
from pipeline.model.reading import Reading, Region
from pipeline.ocr.scan.cards.backs import Backs, kinds_of
from pipeline.ocr.scan.layout.face import Face
from pipeline.ocr.scan.lines.phrase import worded
from pipeline.ocr.scan.records import CardScan, PageScan

BACK = "crops/back.png"


def back_regions(
    backs: Backs, faces: list[Face], fronts: list[tuple[CardScan, Region]], read: Callable[[list[Face]], list[Region]]
) -> list[Region]:
    """A region for each kind of back among `faces`, unless all are one picture. Each front is told its own."""
    kinds = kinds_of([face.scan for face in faces])
    if len(kinds) < 2 and not any(kind[0].has_a_sentence for kind in kinds):
        return []
    face_of = {id(face.scan): face for face in faces}
    first_of = {id(scan): face_of[id(kind[0])] for kind in kinds for scan in kind}
    behind = {id(front): first_of[id(back)] for front, back in backs.pairs}
    for scan, region in fronts:
        face = behind.get(id(scan)) or (faces[0] if len(kinds) == 1 else None)
        region.back = face.origin.crop if face else None
    # Words that many backs share are a logo, and stay in the picture.
    worded = [face_of[id(kind[0])] for kind in kinds if kind[0].has_a_sentence or (len(kind) == 1 and kind[0].text)]
    pictures = [face_of[id(kind[0])] for kind in kinds if face_of[id(kind[0])] not in worded]
    regions = [*read(worded), *(Region("card", [], face.origin) for face in pictures)]
    for region in regions:
        region.is_back = True
    return regions


def keep_backs(faces: list[Face], kept: list[Region], reading: Reading, pictures: dict[str, str]) -> None:
    """Keeps the backs' crops.

    The first stands for the deck's. Of the others' crops, only those of the `kept` regions are needed.
    """
    if faces:
        reading.back, pictures[BACK] = BACK, faces[0].scan.crop
    for crop in {face.origin.crop or "" for face in faces} - {region.origin.crop for region in kept}:
        del pictures[crop], reading.sizes[crop]


def tell_of_backs(backs: Backs, pages: list[PageScan], kept: list[Region], reading: Reading) -> None:
    """Adds notices of what was taken for backs, and doubts where they may be fronts after all.

    A page of backs is doubted if it has words that are not kept, or only one card.
    """
    for page in (pages[number - 1] for number in backs.pages if not any(region.paragraphs for region in kept)):
        sure = (" ".join(w.text for p in card.phrases for w in p.words if w.is_sure) for card in page.cards)
        if (wording := worded(max(sure, key=len))) or len(page.cards) == 1:
            doubt = Doubt(wording, Reason.STRAY_TEXT, []) if wording else Doubt(page.name, Reason.NO_CARD, [])
            reading.doubts += [] if doubt in reading.doubts else [doubt]
    if backs.pages:
        reading.notices.append(Message.of("backs-found", pages=_listed(backs.pages)))
    if backs.beside:
        reading.notices.append(Message("backs-beside"))
    if backs.unsure:
        flag = ",".join(map(str, backs.unsure))
        reading.notices.append(Message.of("backs-unsure", pages=_listed(backs.unsure), flag=flag))


def _listed(numbers: list[int]) -> str:
    return ", ".join(map(str, numbers))
