"""Generated game aids, in the styles that publishers use, and the share of their rows that is read whole.

python -m benchmarks.charts [FIRST_SEED] [COUNT]
"""

import random
import re
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from benchmarks.shared import data_of
from benchmarks.sheets import FONTS, rasterised, worn
from pipeline.render.html.fonts import font_faces

_STYLES = {
    "ruled": "td, th { border: .25mm solid }",
    "unruled": "",
    "striped": "tr:nth-child(even) { background: #ccd }",
    "dark-header": "th { background: #234; color: white } tr:nth-child(odd) { background: #eee }",
    "level-rules": "td, th { border-bottom: .2mm solid }",
    "tinted": "table { background: #f3dfa8; border: .6mm solid } th { border-bottom: .4mm solid }",
    "white-on-dark": "table { background: #242c38; color: white }",
}
_LAYOUTS = {
    "page": "",
    "two-levels": "",
    "framed": "@page { size: 130mm 115mm; margin: 5mm } body { border: .7mm solid; padding: 3mm }",
    "beside-prose": "@page { size: A5 landscape } main { float: left; width: 62% } p { margin-left: 68% }",
    "narrow": "@page { size: A4 } table { width: auto } td, th { padding-left: 3mm; padding-right: 3mm }",
}
_NAMES = [
    "Forêt",
    "Colline",
    "Marais",
    "Village",
    "Rivière",
    "Pont de pierre",
    "Route",
    "Plaine",
    "Ruines",
    "Haute montagne",
    "Désert",
    "Côte",
]
_EFFECTS = ["Aucun effet", "Recul immédiat", "Perte du tour", "Tir impossible", "Moral en baisse", "Arrêt obligatoire"]
_PROSE = "Lancez deux dés et ajoutez le modificateur du terrain, puis lisez le résultat dans la colonne voulue."


@dataclass
class Chart:
    style: str
    rows: list[list[str]]
    html: str
    css: str
    seed: int

    def save(self, folder: Path) -> Path:
        rng = random.Random(self.seed)
        path = folder / f"chart-{self.seed}.jpg"
        worn(rasterised(self.html, self.css), rng.choice(["scan", "coarse"]), rng).save(path, quality=85)
        return path

    def right(self, data: dict) -> int:
        """How many of its rows stand whole in a table of this data.json."""

        def bare(row: list[str]) -> tuple[str, ...]:
            return tuple(re.sub(r"[\s\\*]", "", text).replace("–", "-") for text in row)

        rows = (row for block in data.get("blocks", []) for row in block.get("rows", []))
        return (Counter(map(bare, self.rows)) & Counter(bare([cell["text"] for cell in row]) for row in rows)).total()


def generate(seed: int) -> Chart:
    rng = random.Random(seed)
    style, count = list(_STYLES)[seed % len(_STYLES)], rng.randint(6, 11)
    columns = {
        "Jet": [str(number + 2) for number in range(count)],
        "D100": [f"{5 * number + 1:02}-{5 * number + 5:02}" for number in range(count)],
        "Terrain": rng.sample(_NAMES, count),
        "Bonus": [rng.choice(["-3", "-2", "-1", "0", "+1", "+2"]) for _ in range(count)],
        "Issue": [rng.choice(["-", "-", "A", "D", "R", "AR", "DE"]) for _ in range(count)],
        "Dégâts": [rng.choice(["1D6", "2D6", "1D8", "1D4+1", "3"]) for _ in range(count)],
        "Effet": [rng.choice(_EFFECTS) for _ in range(count)],
    }
    names = [rng.choice(list(columns)[:3]), *rng.sample(list(columns)[3:], rng.randint(2, 4))]
    rows = [names, *map(list, zip(*(columns[name] for name in names), strict=True))]
    tags = ["th", *["td"] * count]
    table = "".join("<tr>" + "".join(f"<{t}>{x}</{t}>" for x in row) for t, row in zip(tags, rows, strict=True))
    layout = list(_LAYOUTS)[seed % len(_LAYOUTS)]
    if layout == "two-levels":
        table = f"<tr><th><th colspan={len(names) - 1}>Résultat du combat{table}"
    family = rng.choice(['"Fira Sans"', "serif", "sans-serif"])
    css = f"""{font_faces(FONTS)} @page {{ size: A5; margin: 10mm }} h1 {{ font-size: 15pt }}
    body {{ font: {rng.choice([8, 9, 10])}pt/1.25 {family} }} table {{ width: 100%; border-collapse: collapse }}
    td, th {{ padding: {rng.choice([0.6, 1, 1.6])}mm 2mm; text-align: {rng.choice(["left", "center"])} }}"""
    prose = " ".join([_PROSE] * (3 if layout == "beside-prose" else 1))
    html = f"<h1>Table des combats</h1><main><table>{table}</table></main><p>{prose}"
    return Chart(f"{style}, {layout}", rows, html, css + _STYLES[style] + _LAYOUTS[layout], seed)


def main(first: int = 400, count: int = 42) -> None:
    right = rows = 0
    with tempfile.TemporaryDirectory() as folder:
        for chart in map(generate, range(first, first + count)):
            found = chart.right(data_of(chart.save(Path(folder)), False, game="none"))
            right, rows = right + found, rows + len(chart.rows)
            print(chart.seed, chart.style, f"{found} of {len(chart.rows)}")
    print(f"{right} of {rows} rows right")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
