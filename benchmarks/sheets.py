"""A seeded generator of card sheets in varied fonts, colours, grids and states of wear, with their truth."""

import io
import random
from dataclasses import dataclass
from html import escape
from pathlib import Path

import cv2
import numpy as np
import pypdfium2 as pdfium
import weasyprint
from PIL import Image, ImageFilter
from weasyprint.text.fonts import FontConfiguration

from pipeline.render.fonts import font_faces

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


@dataclass
class Sheet:
    name: str
    picture: Image.Image
    truth: dict[str, object]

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
    left, top = (
        (side - n * (size + gap) + gap) / 2
        for side, n, size in zip(page, (columns, rows), (width, height), strict=True)
    )
    xs, ys = (
        [left + i * (width + gap) for i in range(columns + 1)],
        [top + i * (height + gap) for i in range(rows + 1)],
    )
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
    if parting == "dashes":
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
    with pdfium.PdfDocument(io.BytesIO(typeset(html, css))) as pdf:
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
