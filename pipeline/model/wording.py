"""A card's or a sheet's texts by part, which ties each to its place on the scan."""

from pipeline.model.document import Card, Deck, Document, Prose, Sheet
from pipeline.model.reading import Origin

TITLE, NUMBER = "title", "number"


def wording_of(owner: Card | Sheet) -> dict[str, str]:
    """The sections of one role are one part. What is empty is left out."""
    texts = {TITLE: owner.title}
    if isinstance(owner, Card):
        texts[NUMBER] = owner.number or ""
        for section in owner.sections:
            texts[section.role] = f"{texts.get(section.role, '')}\n\n{section.text}".strip()
    for index, block in enumerate(owner.blocks if isinstance(owner, Sheet) else []):
        if isinstance(block, Prose):
            texts[paragraph_part(index)] = block.text
        else:
            texts[caption_part(block.id)] = block.caption or ""
            texts |= {cell_part(block.id, y + 1, x + 1): cell.text for y, x, cell in block.placed()}
    return {part: text for part, text in texts.items() if text}


def paragraph_part(index: int) -> str:
    return f"paragraph {index + 1}"


def caption_part(table: str) -> str:
    return f"{table} caption"


def cell_part(table: str, row: int, column: int) -> str:
    return f"{table} {row} {column}"


def scans_of(document: Document) -> list[tuple[Card | Sheet, Origin]]:
    """Each card or page whose texts have a known place on a scan."""
    if isinstance(document, Deck):
        # A translation that borrows its original's cards does not mix its own plain ones with them.
        cards = [card for card in document.faces if card.borrowed] or document.faces
        return [(card, card.scan) for card in cards if card.scan and card.scan.texts]
    return [(document, page) for page in document.pages]


def has_art(document: Document) -> bool:
    return any(origin.illustration for _, origin in scans_of(document))


def take_as_shown(document: Document) -> None:
    """For a fresh reading: its scans say what was read."""
    for owner, origin in scans_of(document):
        if not origin.shown:
            wording = wording_of(owner)
            origin.shown = {text.part: wording.get(text.part, "") for text in origin.texts}
            elsewhere = {text.part for page in getattr(owner, "pages", []) for text in page.texts}
            is_first = isinstance(owner, Card) or origin is owner.pages[0]
            origin.shown |= {part: text for part, text in wording.items() if is_first and part not in elsewhere}
