"""Invented decks that look published: art, frames, fields and icons, one card to a picture, with their truth."""

import io
import random
import re
from dataclasses import dataclass
from html import escape
from pathlib import Path

import pypdfium2 as pdfium
from PIL import Image, ImageFilter

from benchmarks.games import GAMES, KEPT_ASIDE
from benchmarks.sheets import FONTS, TITLES, painting, typeset
from pipeline.render.html.fonts import font_faces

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

    def save(self, folder: Path) -> Path:
        (folder / self.name).mkdir(parents=True)
        for number, picture in enumerate(self.pictures, 1):
            picture.save(folder / self.name / f"{number:02}.jpg", quality=85, dpi=(250, 250))
        return folder / self.name


def illustrated(name: str, seed: int = 0, count: int = 8) -> IllustratedDeck:
    game, rng = (GAMES | KEPT_ASIDE)[name], random.Random(f"{name}{seed}")
    cards, html = [], ""
    for title in rng.sample(TITLES, count):
        fields = {key: rng.choice(values) for key, (values, _) in game.fields.items()}
        texts = [re.sub(r"@(\w+)", lambda m: _mark(m[1], rng), text) for text in rng.sample(RULES, rng.choice([1, 2]))]
        flavour = [rng.choice(FLAVOURS)] if game.has_flavour and len(texts) == 1 else []
        rules = "".join(f"<p>{_with_icons(escape(text))}</p>" for text in texts)
        rules += "".join(f"<p><i>{text}</i></p>" for text in flavour)
        parts = "".join(f'<div class="{key}">{value}</div>' for key, value in fields.items())
        parts += f'<div class="mirror">{fields["level"]}</div>' if "level" in fields else ""
        html += f'<div class="card"><img src="{painting(rng)}"><h1>{escape(title)}</h1>{parts}'
        html += f'<div class="rules">{rules}</div><small>© 2026 Retirage</small></div>'
        cards.append({"title": title, "sections": [{"text": "\n".join(texts + flavour)}], "fields": fields})
    for variable, colour in (("red", "#cc2222"), ("blue", "#2255bb"), ("green", "#1f7a3a")):
        html = html.replace(f"var(--{variable})", game.ink or colour)
    css = f"""{font_faces(FONTS)} @page {{ size: 63mm 88mm; margin: 0 }} body, h1 {{ margin: 0 }}
    .card {{ position: relative; height: 88mm; box-sizing: border-box; overflow: hidden }}
    .card > * {{ position: absolute }} p {{ margin: 0 0 1mm }} small {{ left: 2mm; bottom: .6mm; font-size: 4.5pt }}
    p svg {{ width: 1.05em; height: 1.05em; vertical-align: -.15em }}
    .coin {{ display: inline-block; width: 1.3em; border-radius: 50%; background: #e6b91e; color: #111;
        font: bold .95em/1.3 "Fira Sans"; text-align: center }} {game.css}"""
    with pdfium.PdfDocument(io.BytesIO(typeset(html, css))) as pdf:
        pages = [page.render(scale=250 / 72).to_pil().convert("RGB") for page in pdf]
    return IllustratedDeck(f"{name}-{seed}", [page.filter(ImageFilter.GaussianBlur(0.6)) for page in pages], cards)


def _mark(icon: str, rng: random.Random) -> str:
    return f"[[coin:{rng.randint(1, 6)}]]" if icon == "coin" else f"[[{icon}]]"


def _with_icons(text: str) -> str:
    text = re.sub(r"\[\[coin:(\d)\]\]", r'<span class="coin">\1</span>', text)
    return re.sub(r"\[\[(\w+)\]\]", lambda match: f'<svg viewBox="0 0 12 12">{ICONS[match[1]]}</svg>', text)
