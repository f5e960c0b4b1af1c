"""A seeded generator of card sheets in varied fonts, colours, grids and states of wear, with their truth."""

import base64
import io
import random
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Literal

import cv2
import numpy as np
import pypdfium2 as pdfium
import weasyprint
from PIL import Image, ImageDraw, ImageFilter
from weasyprint.text.fonts import FontConfiguration

from pipeline.render.html.fonts import font_faces

TITLES = [
    *("Brèche dans le mur", "Éclaireur égaré", "Pont de cordes", "Dernière cartouche", "Forêt pétrifiée"),
    *("Cœur de pierre", "Trêve fragile", "Marché noir", "Rançon du maître", "Lumière d'été", "Piège à loups"),
    *("Vent contraire", "Héritage maudit", "Garde de nuit", "Fièvre des marais", "Château de cartes"),
]
OPENINGS = [
    "Au début de votre tour,",
    "Après un combat,",
    "À la fin de la manche,",
    "Si un allié a été blessé,",
    "Dès que possible,",
]
EFFECTS = [
    "piochez {n} cartes et défaussez la plus coûteuse",
    "chaque adversaire perd {n} points de vie",
    "déplacez une unité de {n} cases vers la rivière",
    "lancez 2D6 et ajoutez +{n} au résultat",
    "le joueur à votre gauche révèle sa main",
    "une créature doit réussir un test de FOR-{n} ou être repoussée",
    "placez {n} jetons sur la région où se trouve l'éclaireur",
    "récupérez un objet déjà utilisé, même s'il est épuisé",
]
NEEDS = ["Guérisseur.", "Archer ou Cavalier.", "Deux unités voisines.", "Être près d'une forêt."]
FONTS = ["Fira Sans", "Fira Sans Condensed", "Crimson Text", "Cardo", "Chakra Petch"]
COLOURS = ["#8c1c24", "#1f6b38", "#1e3f86", "#6a2d86", "#9a5a10"]
# Card width and height in millimetres, columns, rows, and whether the A4 page lies on its side.
GRIDS = [
    (63, 88, 3, 3, False),
    (60, 85, 4, 2, True),
    (88, 63, 3, 3, True),
    (70, 120, 2, 2, False),
    (44, 67, 4, 4, False),
    (85, 54, 2, 5, False),
]
PARTINGS = ["butted", "gutters", "dashes", "marks", "loose"]
FACES = ["band", "plain", "dark", "art"]
WEAR = ["scan", "sideways", "upside-down", "photo", "coarse"]

ICONS = [
    '<circle cx="6" cy="6" r="5.5" fill="#e8b820"/>',
    '<path d="M6 11.5L1 6A3 3 0 0 1 6 2.5A3 3 0 0 1 11 6z" fill="#c22"/>',
    '<path d="M1 1h10v5q0 4-5 6q-5-2-5-6z"/>',
    '<path d="M6 0l1.6 4.2H12L8.5 7l1.3 4.6L6 9l-3.8 2.6L3.5 7L0 4.2h4.4z"/>',
    '<path d="M8 0L2 7h3.5L4 12l6-7H6.5z" fill="#25b"/>',
    '<circle cx="6" cy="6" r="5.3" fill="none" stroke="#000"/><path d="M6 3v3l2 2" fill="none" stroke="#000"/>',
]


@dataclass(frozen=True)
class Design:
    """A harder kind of deck: what it adds to a plain card's style, and what its cards and page hold."""

    css: str = ""
    grid: tuple[int, int, int, int, bool] = GRIDS[0]
    gap: int = 0
    guides: str = ""
    # Left, top, right and bottom of the illustration, as shares of the card.
    art: tuple[float, float, float, float] | None = None
    badge: Literal["", "number", "cost"] = ""
    has_stats: bool = False
    has_icons: bool = False
    has_bullets: bool = False
    has_header: bool = False


_BARE = ".card { border: none }"
_LOW_TEXT = ".text { position: absolute; top: 56% }"
_WINDOW = (0.08, 0.15, 0.92, 0.53)
DESIGNS = {
    "black-frames": Design(_LOW_TEXT + ".card { border: 3mm solid #000; background: #e8dfc8 }", art=_WINDOW),
    "title-under-art": Design("h1 { margin-top: 41mm; text-align: center }", gap=2, art=(0.05, 0.04, 0.95, 0.46)),
    "text-over-art": Design(
        _BARE + _LOW_TEXT + "h1, .text { background: #0009; color: white; left: 0; right: 0 } .text { bottom: 0 }",
        art=(0, 0, 1, 1),
    ),
    "tinted": Design(_BARE + ".card { background: linear-gradient(#fffd, #fffd), var(--c) }", gap=3),
    "tinted-butted": Design(_BARE + ".card { background: linear-gradient(#fffc, #fffc), var(--c) }"),
    "italic": Design("p { font-style: italic; text-align: justify }"),
    "tarot": Design(
        _LOW_TEXT + "img { outline: .7mm solid #321 } .card { border: 2mm solid var(--c); border-radius: 4mm }",
        (70, 120, 2, 2, False),
        gap=6,
        art=_WINDOW,
    ),
    "art-beside": Design(".text { margin-left: 36mm }", GRIDS[2], art=(0.04, 0.24, 0.4, 0.92)),
    "numbers": Design(_LOW_TEXT + ".badge { border: .4mm solid }", art=_WINDOW, badge="number"),
    "costs": Design(
        ".badge { background: var(--c); color: white; left: 2mm } h1 { margin-left: 9mm; margin-right: 0 }",
        gap=2,
        badge="cost",
        has_stats=True,
    ),
    "coins": Design(
        _LOW_TEXT + ".badge { background: #ec4; border: .3mm solid #530 } .stats { border: .3mm solid }",
        art=_WINDOW,
        badge="cost",
        has_stats=True,
    ),
    "icons": Design(has_icons=True),
    "bullets": Design(has_bullets=True),
    "ruled": Design(_BARE, guides="rules"),
    "unmarked": Design(_BARE),
    "unmarked-centred": Design(_BARE + _LOW_TEXT + "h1, p { text-align: center; margin-right: 3mm }", art=_WINDOW),
    "strip": Design(grid=(63, 88, 4, 1, True)),
    "unmarked-strip": Design(_BARE, (63, 88, 3, 1, False), guides="marks"),
    "column": Design(grid=(88, 63, 1, 4, False)),
    "marked-gutters": Design(_BARE, (60, 85, 3, 3, False), gap=4, guides="marks"),
    "header": Design(has_header=True),
    "header-ruled": Design(_BARE, guides="dashes", has_header=True),
}


@dataclass
class Sheet:
    name: str
    picture: Image.Image
    truth: dict[str, object]
    # The same page before it was printed, with its text layer.
    pdf: bytes = b""

    def save(self, folder: Path) -> Path:
        path = folder / f"{self.name}.jpg"
        self.picture.save(path, quality=80)
        return path


def generate(seed: int) -> Sheet:
    rng = random.Random(seed)
    parting, face, wear = PARTINGS[seed % 5], FACES[seed % 4], WEAR[seed // 5 % 5] if seed % 3 else "scan"
    width, height, columns, rows, is_landscape = rng.choice(GRIDS)
    if parting == "loose":
        width, height, columns, rows, is_landscape = 63, 88, 2, 2, False
    count = columns * rows - rng.choice([0, 0, 1, 2])
    colours = rng.sample(COLOURS, 2)
    is_labelled, in_capitals = rng.random() < 0.6, rng.random() < 0.5
    titles = rng.sample(TITLES, count)
    cards = [_card(rng, t.upper() if in_capitals else t, is_labelled, colours[i % 2]) for i, t in enumerate(titles)]
    page = (297, 210) if is_landscape else (210, 297)
    gap = {"gutters": 3, "loose": 22}.get(parting, 0)
    xs, ys = _places(page, (width, height), (columns, rows), gap)
    html = "".join(
        _card_html(card, xs[i % columns], ys[i // columns], rng.uniform(-7, 7) * (parting == "loose"), face, rng)
        for i, card in enumerate(cards)
    )
    size = min(width, height) / rng.uniform(6.6, 7.8)
    css = _css(page, width, height, size, rng.choice(FONTS[:4]), rng.choice(FONTS), parting)
    picture = rasterised(html + _guides(parting, xs, ys, page), css)
    return Sheet(
        f"{seed}-{parting}-{face}-{columns}x{rows}-{wear}",
        worn(picture, wear, rng),
        {"kind": "deck", "cards": cards},
    )


def designed(name: str, seed: int = 0) -> Sheet:
    """A page of one of the `DESIGNS`. In its truth, an icon is `[[blank]]`."""
    design, rng = DESIGNS[name], random.Random(f"{name}{seed}")
    width, height, columns, rows, is_landscape = design.grid
    page = (297, 210) if is_landscape else (210, 297)
    xs, ys = _places(page, (width, height), (columns, rows), design.gap)
    colours = rng.sample(COLOURS, 2)
    cards, html = [], ""
    for index, title in enumerate(rng.sample(TITLES, columns * rows)):
        card, face = _designed_card(design, title, index + 1, rng)
        place = f"left:{xs[index % columns]}mm;top:{ys[index // columns]}mm;--c:{colours[index % 2]}"
        html += f'<div class="card" style="{place}">{face}</div>'
        cards.append(card)
    if design.has_header:
        html += '<header style="top:7mm">Les Marches du Nord, cartes à imprimer et à découper</header>'
        html += '<header style="top:285mm;text-align:right">Version 2, page 1 sur 4</header>'
    size = min(width, height) / rng.uniform(6.8, 7.6)
    css = _css(page, width, height, size, rng.choice(FONTS[:4]), rng.choice(FONTS), "butted")
    css += f"""header {{ position: absolute; left: 14mm; right: 14mm; font: 9pt "Fira Sans" }}
    img, .badge, .stats {{ position: absolute }} h1, .text {{ position: relative }}
    h1 {{ margin-right: {9 * bool(design.badge)}mm }}
    .badge {{ top: 2mm; right: 2mm; width: 7mm; border-radius: 50%; text-align: center; line-height: 7mm }}
    .stats {{ right: 3mm; bottom: 2.5mm; padding: .3mm 2mm }}
    .card .text svg {{ display: inline; width: 1em; height: 1em; vertical-align: -.12em }} {design.css}"""
    cuts = (
        sorted({*starts[:-1], *(start + side for start in starts[:-1])}) for starts, side in ((xs, width), (ys, height))
    )
    pdf = typeset(html + _guides(design.guides, *cuts, page), css)
    return Sheet(f"{name}-{seed}", worn(_drawn(pdf), "scan", rng), {"kind": "deck", "cards": cards}, pdf)


def _designed_card(design: Design, title: str, position: int, rng: random.Random) -> tuple[dict, str]:
    texts = [sentence(rng) for _ in range(1 if design.art else 2)]
    if design.has_icons:
        texts[0] = rng.choice(["Gagnez 2 @ et piochez une carte.", "@ : relancez un dé.", "Chaque allié reçoit +1 @"])
    if design.has_bullets:
        texts = ["Choisissez un effet :", *(f"- {text}" for text in texts)]
    icon = f'<svg viewBox="0 0 12 12">{ICONS[position % len(ICONS)]}</svg>'
    body = "".join(f"<p>{escape(text).replace('@', icon).replace('- ', '• ')}</p>" for text in texts)
    face = f'<h1>{escape(title)}</h1><div class="text">{body}</div>'
    card: dict = {"title": title, "art": design.art}
    if design.art:
        width, height = design.grid[:2]
        left, top, right, bottom = np.multiply(design.art, [width, height] * 2)
        # From the card's middle, so that the width of its border does not count.
        place = f"left:50%;top:50%;margin:{top - height / 2}mm 0 0 {left - width / 2}mm"
        face = f'<img src="{painting(rng)}" style="{place};width:{right - left}mm;height:{bottom - top}mm">{face}'
    if design.badge:
        card["number"] = str(position + 6 if design.badge == "number" else rng.randrange(10))
        face += f'<b class="badge">{card["number"]}</b>'
    if design.has_stats:
        texts.append(f"{rng.choice([1, 1, 2, 3, 7])}/{rng.choice([1, 1, 2, 4, 5])}")
        face += f'<b class="stats">{texts[-1]}</b>'
    card["sections"] = [{"role": "text", "text": "\n".join(texts).replace("@", "[[blank]]")}]
    return card, face


def painting(rng: random.Random) -> str:
    """A landscape as a data URL: a smooth sky, hills, and sometimes a crowd of small shapes."""

    def colour() -> tuple[int, ...]:
        return tuple(rng.randrange(20, 236) for _ in range(3))

    picture = Image.fromarray(np.uint8([[colour()], [colour()]])).resize((600, 400), Image.Resampling.BILINEAR)
    draw = ImageDraw.Draw(picture)
    for level in (170, 250, 330):
        draw.polygon([(0, 400), *((x, level + rng.randint(-50, 50)) for x in range(0, 601, 60)), (600, 400)], colour())
    for _ in range(rng.choice([1, 12, 90])):
        x, y = rng.randrange(600), rng.randrange(400)
        draw.ellipse((x, y, x + rng.randint(6, 70), y + rng.randint(6, 70)), colour())
    stream = io.BytesIO()
    picture.save(stream, "JPEG")
    return f"data:image/jpeg;base64,{base64.b64encode(stream.getvalue()).decode()}"


def _places(page: tuple[int, int], card: tuple[int, int], counts: tuple[int, int], gap: int) -> list[list[float]]:
    """Across and down, where each card of a centred grid starts, and where one more would."""
    return [
        [(side - count * (size + gap) + gap) / 2 + index * (size + gap) for index in range(count + 1)]
        for side, size, count in zip(page, card, counts, strict=True)
    ]


def sentence(rng: random.Random) -> str:
    return f"{rng.choice(OPENINGS)} {rng.choice(EFFECTS).format(n=rng.randint(2, 9))}."


def _card(rng: random.Random, title: str, is_labelled: bool, colour: str) -> dict:
    sections = [("requirements", rng.choice(NEEDS)), ("objective", sentence(rng))][rng.randint(0, 1) :]
    if not is_labelled:
        sections = [("text", f"{sentence(rng)} {sentence(rng)}")]
    return {
        "title": title,
        "variant": colour,
        "sections": [{"role": role, "text": text} for role, text in sections],
    }


def _card_html(card: dict, x: float, y: float, tilt: float, face: str, rng: random.Random) -> str:
    labels = {"requirements": "<b>Conditions :</b> ", "objective": "<b>Objectif :</b> ", "text": ""}
    body = "".join(f"<p>{labels[s['role']]}{escape(s['text'])}</p>" for s in card["sections"])
    style = f"left:{x}mm;top:{y}mm;--c:{card['variant']};transform:rotate({tilt}deg)"
    art = _art(rng) if face == "art" else ""
    return f'<div class="card {face}" style="{style}"><h1>{escape(card["title"])}</h1>{art}{body}</div>'


def _art(rng: random.Random) -> str:
    def blot() -> str:
        x, y, rx, ry = rng.randrange(100), rng.randrange(40), rng.uniform(0.4, 14), rng.uniform(0.4, 9)
        return f'<ellipse cx="{x}" cy="{y}" rx="{rx}" ry="{ry}" fill="#{rng.randrange(1 << 24):06x}" opacity=".8"/>'

    blots = "".join(blot() for _ in range(70))
    return f'<svg viewBox="0 0 100 40" preserveAspectRatio="none"><path d="M0 0h100v40H0z" fill="#789"/>{blots}</svg>'


def _css(page: tuple[int, int], width: int, height: int, size: float, font: str, title_font: str, parting: str) -> str:
    frame = "none" if parting in ("dashes", "marks") else "0.5mm solid #222"
    return f"""{font_faces(FONTS)} @page {{ size: {page[0]}mm {page[1]}mm; margin: 0 }} body {{ margin: 0 }}
    .card {{ position: absolute; width: {width}mm; height: {height}mm; box-sizing: border-box; overflow: hidden;
        border: {frame}; border-radius: {3 * (parting in ("gutters", "loose"))}mm;
        font: {size}pt/1.25 "{font}"; hyphens: auto }}
    h1 {{ margin: 0; padding: 3mm 3mm 2mm; font: bold 1.2em/1.15 "{title_font}"; color: var(--c) }}
    p {{ margin: 1.5mm 3.5mm }}
    .band h1 {{ background: var(--c); color: white }} .dark, .dark h1 {{ background: var(--c); color: #fff8e0 }}
    .art {{ background: #f6eedc }} .art h1 {{ text-align: center }}
    .card svg {{ display: block; width: {width - 8}mm; height: {height * 0.22}mm; margin: 0 auto }}"""


def _guides(parting: str, xs: list[float], ys: list[float], page: tuple[int, int]) -> str:
    if parting in ("dashes", "rules"):
        path = "".join(f"M{x} 0V{page[1]}" for x in xs) + "".join(f"M0 {y}H{page[0]}" for y in ys)
    elif parting == "marks":
        path = "".join(f"M{x} {ys[0] - 2}v-5M{x} {ys[-1] + 2}v5" for x in xs)
        path += "".join(f"M{xs[0] - 2} {y}h-5M{xs[-1] + 2} {y}h5" for y in ys)
    else:
        return ""
    dashes = 'stroke-dasharray="2 1.5"' * (parting == "dashes")
    box = f'width="{page[0]}mm" height="{page[1]}mm" viewBox="0 0 {page[0]} {page[1]}"'
    return (
        f'<svg style="position:absolute;top:0" {box}><path d="{path}" stroke="#444" stroke-width=".2" {dashes}/></svg>'
    )


def typeset(html: str, css: str) -> bytes:
    fonts = FontConfiguration()
    sheet = weasyprint.CSS(string=css, font_config=fonts)
    return weasyprint.HTML(string=f'<html lang="fr">{html}').write_pdf(stylesheets=[sheet], font_config=fonts)


def rasterised(html: str, css: str) -> Image.Image:
    return _drawn(typeset(html, css))


def _drawn(content: bytes) -> Image.Image:
    with pdfium.PdfDocument(io.BytesIO(content)) as pdf:
        return pdf[0].render(scale=300 / 72).to_pil().convert("RGB")


def worn(picture: Image.Image, wear: str, rng: random.Random) -> Image.Image:
    """What a scanner or a phone does to a page."""
    if wear == "photo":
        picture = _photographed(picture, rng)
    else:
        picture = picture.rotate(rng.uniform(-2, 2), Image.Resampling.BICUBIC, fillcolor="white")
    picture = picture.filter(ImageFilter.GaussianBlur(0.7))
    if wear == "coarse":
        picture = picture.resize((picture.width * 2 // 3, picture.height * 2 // 3), Image.Resampling.LANCZOS)
    noise = np.random.default_rng(rng.randrange(1 << 30)).standard_normal(
        (picture.height, picture.width, 1), np.float32
    )
    picture = Image.fromarray(np.clip(np.asarray(picture) * np.float32(0.93) + 6 + 4 * noise, 0, 255).astype(np.uint8))
    return picture.rotate({"sideways": rng.choice([90, 270]), "upside-down": 180}.get(wear, 0), expand=True)


def _photographed(picture: Image.Image, rng: random.Random) -> Image.Image:
    width, height = picture.size
    flat = np.float32([[0, 0], [width, 0], [width, height], [0, height]])
    size = (int(width * 1.2), int(height * 1.2))
    tilted = flat + np.float32([[0.1 + rng.uniform(-0.05, 0.05) for _ in range(2)] for _ in range(4)]) * np.float32(
        [width, height]
    )
    matrix = cv2.getPerspectiveTransform(flat, tilted)
    photo = cv2.warpPerspective(np.asarray(picture), matrix, size, borderValue=(95, 70, 50))
    light = np.linspace(1, rng.uniform(0.6, 0.8), size[0], dtype=np.float32)[None, :, None] * np.float32([1, 0.97, 0.9])
    return Image.fromarray((photo * light).astype(np.uint8))
