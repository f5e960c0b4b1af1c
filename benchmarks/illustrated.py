"""Invented decks that look published: art, frames, fields and icons, one card to a picture, with their truth."""

import io
import random
import re
from dataclasses import dataclass
from html import escape
from importlib import resources
from pathlib import Path

import numpy as np
import pypdfium2 as pdfium
from PIL import Image, ImageFilter

from benchmarks.composed import composed
from benchmarks.games import GAMES, KEPT_ASIDE
from benchmarks.ornate import ORNATE, ORNATE_KEPT_ASIDE
from benchmarks.sheets import FONTS, TITLES, painting, typeset
from pipeline.render.html.fonts import font_faces

DESIGNS = GAMES | KEPT_ASIDE | ORNATE | ORNATE_KEPT_ASIDE
DISPLAY_FONTS = "Arimo, Cabin, Cinzel, EB Garamond, Exo 2, Jost, Libre Baskerville, Lilita One, Luckiest Guy, Oswald"
DISPLAY_FONTS += ", Roboto Slab, Teko"
RULES = [
    "Gagnez 2 @heart et piochez une carte.",
    "Chaque adversaire perd 3 @star, puis révèle sa main.",
    "Payez @coin pour déplacer une unité de 4 cases vers la rivière.",
    "Après un combat, récupérez un objet déjà utilisé.",
    "Si un allié a été blessé, posez un @shield sur cette carte.",
    "Défaussez une carte pour recevoir @coin et 2 @star.",
    "Au début de votre tour, lancez 2D6 et ajoutez +3 au résultat.",
]
FLAVOURS = ["« Personne ne revient du marais. »", "La nuit porte rarement conseil."]
ICONS = {
    "heart": '<path d="M6 11.5L1 6A3 3 0 0 1 6 2.5A3 3 0 0 1 11 6z" fill="var(--red)"/>',
    "star": '<path d="M6 0l1.6 4.2H12L8.5 7l1.3 4.6L6 9l-3.8 2.6L3.5 7L0 4.2h4.4z" fill="var(--blue)"/>',
    "shield": '<path d="M1 1h10v5q0 4-5 6q-5-2-5-6z" fill="var(--green)"/>',
}


@dataclass
class IllustratedDeck:
    name: str
    pictures: list[Image.Image]
    # As in the truths of published games: an icon is [[heart]] or [[coin:2]], and `fields` are by name.
    cards: list[dict]
    dpi: int = 250

    def save(self, folder: Path) -> Path:
        (folder / self.name).mkdir(parents=True)
        for number, picture in enumerate(self.pictures, 1):
            picture.save(folder / self.name / f"{number:02}.jpg", quality=85, dpi=(self.dpi, self.dpi))
        return folder / self.name


def illustrated(name: str, seed: int = 0, count: int = 8) -> IllustratedDeck:
    """A deck in one of DESIGNS, or in one that is "composed" from the seed."""
    game, rng = composed(seed) if name == "composed" else DESIGNS[name], random.Random(f"{name}{seed}")
    cards, html = [], ""
    for title in rng.sample(game.titles or TITLES, count):
        fields = {key: rng.choice(values) for key, (values, _) in game.fields.items()}
        chosen = rng.sample(game.rules or RULES, rng.choice([1, 2]))
        texts = [re.sub(r"@(\w+)", lambda match: _mark(match[1], rng), text) for text in chosen]
        flavour = [rng.choice(game.flavours or FLAVOURS)] if game.has_flavour and len(texts) == 1 else []
        rules = "".join(f"<p>{_with_icons(_styled(escape(text)))}</p>" for text in texts)
        rules += "".join(f"<p><i>{text}</i></p>" for text in flavour)
        parts = "".join(_element("div", key, value, key in game.outlined) for key, value in fields.items())
        parts += f'<div class="mirror">{fields["level"]}</div>' if "level" in fields else ""
        html += f'<div class="card"><img src="{painting(rng)}">'
        html += _element("h1", "", escape(title), "h1" in game.outlined) + game.ornaments + parts
        html += f'<div class="rules">{rules}</div><small>© 2026 Retirage</small></div>'
        fields = {key: re.sub("</?b>", "", value) for key, value in fields.items()}
        text = "\n".join(texts + flavour).replace("*", "")
        cards.append({"title": title, "sections": [{"text": text}], "fields": fields})
    for variable, colour in (("red", "#cc2222"), ("blue", "#2255bb"), ("green", "#1f7a3a")):
        html = html.replace(f"var(--{variable})", game.ink or colour)
    css = f"""{font_faces(FONTS)} {_display_faces(game.css)} @page {{ size: 63mm 88mm; margin: 0 }}
    body, h1 {{ margin: 0 }}
    .card {{ position: relative; height: 88mm; box-sizing: border-box; overflow: hidden }}
    .card > * {{ position: absolute }} p {{ margin: 0 0 1mm }} small {{ left: 2mm; bottom: .6mm; font-size: 4.5pt }}
    p svg {{ width: 1.05em; height: 1.05em; vertical-align: -.15em }}
    .coin {{ display: inline-block; width: 1.3em; border-radius: 50%; background: #e6b91e; color: #111;
        font: bold .95em/1.3 "Fira Sans"; text-align: center }} {game.css}"""
    with pdfium.PdfDocument(io.BytesIO(typeset(html, css))) as pdf:
        pages = [page.render(scale=(game.dpi or 250) / 72).to_pil().convert("RGB") for page in pdf]
    if game.dpi:
        return IllustratedDeck(f"{name}-{seed}", [_with_grain(page, rng) for page in pages], cards, game.dpi)
    return IllustratedDeck(f"{name}-{seed}", [page.filter(ImageFilter.GaussianBlur(0.6)) for page in pages], cards)


def _display_faces(css: str) -> str:
    faces = ""
    for family in (family for family in DISPLAY_FONTS.split(", ") if f'"{family}"' in css):
        for file in sorted(Path(str(resources.files("fontpkg_" + family.lower().replace(" ", "_")))).glob("files/*")):
            style = "italic" if "Italic" in file.name else "normal"
            faces += f'@font-face {{ font-family: "{family}"; font-style: {style}; src: url("{file.as_uri()}") }}'
    return faces


def _element(tag: str, name: str, html: str, is_outlined: bool) -> str:
    """An outline is eight dark copies, each a little aside."""
    aside = [(x, y) for x in (-0.25, 0, 0.25) for y in (-0.25, 0, 0.25) if x or y] if is_outlined else []
    styles = [*(f"color: #111; transform: translate({x}mm, {y}mm)" for x, y in aside), ""]
    return "".join(f'<{tag} class="{name}" style="{style}">{html}</{tag}>' for style in styles)


def _styled(text: str) -> str:
    return re.sub(r"\*(.+?)\*", r"<i>\1</i>", re.sub(r"\*\*(.+?)\*\*", r"<b>\1</b>", text))


def _with_grain(picture: Image.Image, rng: random.Random) -> Image.Image:
    noise = np.random.default_rng(rng.randrange(1000)).integers(0, 256, (picture.height // 9, picture.width // 9))
    grain = np.asarray(Image.fromarray(np.uint8(noise)).resize(picture.size, Image.Resampling.BICUBIC))
    pixels = np.asarray(picture.filter(ImageFilter.GaussianBlur(0.4))) * (0.9 + grain[..., None] / 2550)
    return Image.fromarray(np.uint8(pixels))


def _mark(icon: str, rng: random.Random) -> str:
    return f"[[coin:{rng.randint(1, 6)}]]" if icon == "coin" else f"[[{icon}]]"


def _with_icons(text: str) -> str:
    text = re.sub(r"\[\[coin:(\d)\]\]", r'<span class="coin">\1</span>', text)
    return re.sub(r"\[\[(\w+)\]\]", lambda match: f'<svg viewBox="0 0 12 12">{ICONS[match[1]]}</svg>', text)
