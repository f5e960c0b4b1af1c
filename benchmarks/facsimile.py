"""Generated cards whose face and blank ground are known: is the right face chosen, and is the ground given back?

python -m benchmarks.facsimile [SEED]
"""

import io
import random
import sys
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from benchmarks.illustrated import RULES
from pipeline.model.document import Card
from pipeline.model.geometry import Array, hex_colour
from pipeline.model.reading import Origin, PrintedLine, PrintedText, PrintedWord
from pipeline.render.facsimile.block import Block
from pipeline.render.facsimile.strokes import upright
from pipeline.render.facsimile.type.stock import BODY, Stock
from pipeline.render.facsimile.type.typeface import Font, faces

# The paper's colour, the ink's, and how far clouds and grain stray from the paper, in levels of 255.
GROUNDS = {
    "plain": ((244, 240, 230), (20, 20, 24), 0, 1.5),
    "parchment": ((222, 200, 160), (70, 35, 20), 14, 4),
    "marble": ((190, 190, 192), (10, 10, 10), 26, 2),
    "art": ((70, 95, 50), (250, 250, 245), 45, 2),
}
_SIZE = (744, 420)
# Pillow draws hinted letters; drawn this much larger and shrunk, they are as printed.
_FINER = 3


@dataclass
class Specimen:
    card: Card
    picture: Array
    blank: Array


def specimens(font: Font, ground: str, seed: int, count: int = 3) -> list[Specimen]:
    """Cards of one deck: 7 to 10 pt at 300 dpi, with a scanner's blur, noise and JPEG."""
    rng = random.Random(f"{font.name}{ground}{seed}")
    em, blur, sentences = rng.uniform(29, 42), rng.uniform(0.5, 1.2), rng.sample(RULES, len(RULES)) * count
    texts = [" ".join(sentences[2 * at : 2 * at + 2]).replace("@", "") for at in range(count)]
    return [_specimen(f"{at}.png", text, font, em, ground, blur, rng) for at, text in enumerate(texts)]


def _specimen(name: str, text: str, font: Font, em: float, ground: str, blur: float, rng: random.Random) -> Specimen:
    paper, ink, clouds, grain = GROUNDS[ground]
    noise = np.random.default_rng(rng.randrange(1 << 30))
    waves = sum(cv2.resize(noise.normal(0, 1, (n, 2 * n, 3)), _SIZE, interpolation=2) / n**0.5 for n in (4, 12, 30))
    blank = np.add(paper, clouds * (waves / 2 + waves[..., :1] / 2))
    drawn = ImageFont.truetype(font.path, em * _FINER)
    if "wght]" in font.path.name:
        drawn.set_variation_by_axes(
            [font.weight if axis["name"] == b"Weight" else axis["default"] for axis in drawn.get_variation_axes()]
        )
    mask, lines, x, y = Image.new("L", (_SIZE[0] * _FINER, _SIZE[1] * _FINER)), [[]], 50.0, 70.0
    for word in text.split():
        if x + drawn.getlength(word) / _FINER > _SIZE[0] - 50:
            x, y, lines = 50, y + 1.25 * em, [*lines, []]
        ImageDraw.Draw(mask).text((x * _FINER, y * _FINER), word, 255, drawn, "ls")
        box = np.array(drawn.getbbox(word, anchor="ls")) / _FINER + (x, y, x, y)
        lines[-1].append((PrintedWord(word, tuple(box.round().astype(int).tolist()), True), round(y)))
        x += drawn.getlength(word + " ") / _FINER
    alpha = np.asarray(mask.resize(_SIZE, Image.Resampling.BOX))[..., None] / 255
    size, printed = -drawn.getbbox("H", anchor="ls")[1] / _FINER, []
    for words in lines:
        left, right, base = words[0][0].box[0], words[-1][0].box[2], words[0][1]
        outline = [(left, round(base - size)), (right, round(base - size)), (right, base), (left, base)]
        colours = (hex_colour(np.array(ink)), hex_colour(np.array(paper)))
        # As the readers give it, within a tenth.
        measured = size * rng.uniform(0.9, 1.1)
        printed.append(PrintedLine(outline, ((left, base), (right, base)), measured, *colours, [w for w, _ in words]))
    speckles = noise.normal(0, grain, (*_SIZE[::-1], 1))
    picture, blank = (_scanned(each, blur, speckles) for each in (blank * (1 - alpha) + alpha * ink, blank))
    origin = Origin(crop=name, texts=[PrintedText("text", printed)], shown={"text": text})
    return Specimen(Card(id=name, title="", source=origin), picture, blank)


def _scanned(picture: Array, blur: float, speckles: Array) -> Array:
    soft = Image.fromarray(picture.clip(0, 255).astype(np.uint8)).filter(ImageFilter.GaussianBlur(blur))
    Image.fromarray((np.asarray(soft) + speckles).clip(0, 255).astype(np.uint8)).save(
        saved := io.BytesIO(), "jpeg", quality=88
    )
    return np.asarray(Image.open(saved))


def stock_of(deck: list[Specimen]) -> Stock:
    pictures = {each.card.id: each.picture for each in deck}
    return Stock([(each.card, each.card.source) for each in deck], lambda origin: pictures[origin.crop])


def chosen_faces(seed: int) -> list[tuple[str, str]]:
    """For each upright font, on one of the grounds: its face, and the one that is chosen."""
    fonts, grounds = [font for own in faces().values() for font in own if not font.is_italic], list(GROUNDS)
    return [
        (font.name, stock_of(specimens(font, grounds[(seed + index) % len(grounds)], seed)).case(BODY).face())
        for index, font in enumerate(fonts)
    ]


def erasing_error(ground: str, seed: int) -> tuple[float, float, float]:
    """Where the words were, in levels of 255: the mean error before, the mean error after, and its 99th centile."""
    deck = specimens(random.Random(seed).choice(list(faces().values()))[0], ground, seed)
    specimen, texts = deck[0], deck[0].card.source.texts
    block = Block(upright(specimen.picture, texts[0].lines, max(_SIZE)), texts, stock_of(deck).case(BODY))
    before, after = (abs(each.astype(int) - specimen.blank).mean(axis=2) for each in (specimen.picture, block.ground))
    was_inked = cv2.dilate((before > 30).astype(np.uint8), np.ones((5, 5), np.uint8)) > 0
    return float(before[was_inked].mean()), float(after[was_inked].mean()), float(np.quantile(after[was_inked], 0.99))


if __name__ == "__main__":
    first = int(sys.argv[1]) if sys.argv[1:] else 100
    pairs = [pair for seed in range(first, first + 4) for pair in chosen_faces(seed)]
    print(f"The right face: {sum(true == chosen for true, chosen in pairs)} of {len(pairs)}")
    print(*(f"  {true} taken for {chosen}" for true, chosen in pairs if true != chosen), sep="\n")
    for name in GROUNDS:
        errors = np.mean([erasing_error(name, seed) for seed in range(first, first + 8)], axis=0)
        print("Erasing on {}: mean error {:.0f} before, {:.1f} after; 99th centile {:.0f}".format(name, *errors))
