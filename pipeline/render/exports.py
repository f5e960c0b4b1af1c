"""Cards as pictures: plain, for a shop, or as Tabletop Simulator's sheets."""

import hashlib
import io
import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import msgspec
import pypdfium2 as pdfium
from PIL import Image

from pipeline.config.sizes import Size, formats
from pipeline.errors import Message
from pipeline.model.document import Card
from pipeline.render.faces.frame import BLEED
from pipeline.render.press import PageRef, Press
from pipeline.text.markup import plain
from pipeline.text.normalise import slug

_DPI = 300
_PIXELS_PER_MM = _DPI / 25.4
_TTS_SIDE, _TTS_COLUMNS, _TTS_ROWS = 4096, 10, 7
# Smaller cards than this are hard to read on the table.
_TTS_CARD_HEIGHT = 800
# In millimetres: the user is told if the shop's size is further than this from the cards'.
_SAME_SIZE = 2
# How many hexadecimal digits of a picture's digest go in its name.
_DIGEST_LENGTH = 8
Files = Iterator[tuple[str, bytes]]


def export(press: Press, cards: Sequence[Card], target: str, base_url: str) -> Files:
    """File names and contents. `base_url` is where Tabletop Simulator will find its sheets."""
    if target == "tts":
        yield from _tabletop_simulator(press, cards, base_url)
        return
    trim, bleed = Size(*(round(side * _PIXELS_PER_MM) for side in press.size)), 0.0
    if shop := formats().shops.get(target):
        sold = [size if trim.width <= trim.height else size.turned for size in shop.sizes]
        trim, bleed = min(sold, key=lambda size: math.dist(size, trim)), shop.bleed
        size = Size(*(round(side / _PIXELS_PER_MM, 2) for side in trim))
        if math.dist(size, press.size) > _SAME_SIZE:
            press.notices.append(Message.of("shop-size", size=size))
        press = replace(press, options=msgspec.structs.replace(press.options, size=f"{size.width}x{size.height}"))
    pixels = (round(trim.width + 2 * bleed), round(trim.height + 2 * bleed))
    cards, fronts = _spread(press, cards)
    backs = press.backs(cards)
    names = _back_names(cards, backs)
    number = 0
    for card, page in zip(cards, fronts, strict=True):
        content = _encoded(picture_of(page, pixels, bleed / _PIXELS_PER_MM))
        # A shop prints each picture once.
        for _ in range(card.copies if shop else 1):
            number += 1
            yield f"{number:03}-{slug(card.id)}.png", content
    for page, name in names.items():
        yield name, _encoded(picture_of(page, pixels, bleed / _PIXELS_PER_MM))


def _spread(press: Press, cards: Sequence[Card]) -> tuple[list[Card], list[PageRef]]:
    """Each page beside its card. Pictures have no drafts, and share one back, so long rules take another card."""
    press = replace(press, options=msgspec.structs.replace(press.options, overflow="card"))
    pairs = [(card, page) for card, front in zip(cards, press.fronts(cards), strict=True) for page in front.pages]
    return [card for card, _ in pairs], [page for _, page in pairs]


def picture_of(page: PageRef, pixels: tuple[int, int], bleed: float = 0) -> Image.Image:
    """A face, cut down to `bleed` millimetres."""
    with pdfium.PdfDocument(page[0]) as pdf:
        face = pdf[page[1]]
        cut = (BLEED - bleed) * 72 / 25.4
        scale = 2 * pixels[0] / (face.get_width() - 2 * cut)
        picture: Image.Image = face.render(scale=scale).to_pil().convert("RGB")
    box = (cut * scale, cut * scale, picture.width - cut * scale, picture.height - cut * scale)
    return picture.resize(pixels, Image.Resampling.LANCZOS, box)


def _encoded(picture: Image.Image) -> bytes:
    saved = io.BytesIO()
    picture.save(saved, "png", dpi=(_DPI, _DPI), compress_level=3)
    return saved.getvalue()


def _back_names(cards: Sequence[Card], backs: list[PageRef]) -> dict[PageRef, str]:
    is_shared = len(set(backs)) == 1
    return {
        page: "back.png" if is_shared or not name else f"back-{slug(name) or page[1]}.png"
        for name, page in zip((card.back or card.variant for card in cards), backs, strict=True)
    }


def _tabletop_simulator(press: Press, cards: Sequence[Card], base_url: str) -> Files:
    scale = _TTS_CARD_HEIGHT / max(press.size)
    cell = (round(press.size.width * scale), round(press.size.height * scale))
    most_columns, most_rows = min(_TTS_COLUMNS, _TTS_SIDE // cell[0]), min(_TTS_ROWS, _TTS_SIDE // cell[1])
    cards, fronts = _spread(press, cards)
    backs = press.backs(cards)
    sheets: dict[str, dict[str, object]] = {}
    ids: dict[int, int] = {}
    for back, back_name in _back_names(cards, backs).items():
        hidden = picture_of(back, cell)
        back_name, content = _named_by_content(back_name, hidden)
        yield back_name, content
        own = [index for index, page in enumerate(backs) if page == back]
        # The last slot is the face that other players see in one's hand.
        for start in range(0, len(own), most_columns * most_rows - 1):
            batch, key = own[start : start + most_columns * most_rows - 1], len(sheets) + 1
            columns = min(most_columns, max(2, len(batch)))
            rows = max(2, math.ceil((len(batch) + 1) / columns))
            sheet = Image.new("RGB", (columns * cell[0], rows * cell[1]))
            sheet.paste(hidden, (sheet.width - cell[0], sheet.height - cell[1]))
            for slot, index in enumerate(batch):
                sheet.paste(picture_of(fronts[index], cell), (slot % columns * cell[0], slot // columns * cell[1]))
                ids[index] = 100 * key + slot
            name, content = _named_by_content(f"sheet-{key}.png", sheet)
            yield name, content
            urls = {"FaceURL": base_url + name, "BackURL": base_url + back_name}
            sheets[str(key)] = urls | {
                "NumWidth": columns,
                "NumHeight": rows,
                "BackIsHidden": False,
                "UniqueBack": False,
            }
    run = [(card, ids[index]) for index, card in enumerate(cards) for _ in range(card.copies)]
    yield f"{slug(press.deck.title) or 'deck'}.json", _saved_object(plain(press.deck.title), run, sheets)


def _named_by_content(name: str, picture: Image.Image) -> tuple[str, bytes]:
    """A picture's file name, with a digest of its content in it, and that content.

    The simulator keeps a picture for ever under its address, and would show the old one after an erratum.
    """
    content = _encoded(picture)
    return f"{name.removesuffix('.png')}-{hashlib.sha256(content).hexdigest()[:_DIGEST_LENGTH]}.png", content


def _saved_object(title: str, run: list[tuple[Card, int]], sheets: dict[str, dict[str, object]]) -> bytes:
    face_down = dict(posX=0, posY=1, posZ=0, rotX=0, rotY=180, rotZ=180, scaleX=1, scaleY=1, scaleZ=1)  # noqa: C408
    objects: list[dict[str, object]] = [
        {
            "Name": "Card",
            "Nickname": plain(card.title),
            "Description": "\n".join(plain(section.text) for section in card.sections),
            "CardID": number,
            "CustomDeck": {str(number // 100): sheets[str(number // 100)]},
            "Transform": face_down,
        }
        for card, number in run
    ]
    deck: dict[str, object] = {"Name": "DeckCustom", "Nickname": title, "Transform": face_down, "CustomDeck": sheets}
    deck |= {"DeckIDs": [number for _, number in run], "ContainedObjects": objects}
    # The simulator has no deck of one card.
    saved = {"SaveName": title, "ObjectStates": [deck] if len(run) > 1 else objects}
    return json.dumps(saved, ensure_ascii=False, indent=2).encode()
