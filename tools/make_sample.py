"""Rebuilds the sample scan in raw/: typesets our invented game, then wears it as a scanner would.

.venv/bin/python -m tools.make_sample
"""

import random
from pathlib import Path

from benchmarks.sheets import FONTS, rasterised, worn
from pipeline.render.html.fonts import font_faces

DAY, NIGHT = "#a8621a", "#27407f"
# Title, colour, requirements, objective, bonus. "chandele" is a printed typo, for the sample's fix to mend.
# An @ is the icon for renown.
CARDS = [
    ("LEVER L'ANCRE", DAY, "Aéronaute.", "Dépensez 2 sacs de lest pour élever votre ballon d'un étage. Il dérive ensuite d'une case dans le sens du vent.", "À l'aube, ne dépensez qu'un seul sac."),
    ("COURANT ASCENDANT", DAY, "", "Si votre ballon survole une plaine ou un désert, lancez 1D6 : sur 4+, il gagne un étage sans brûler de gaz.", ""),
    ("COURRIER URGENT", DAY, "Facteur ou Messagère.", "Livrez une lettre à la ville la plus éloignée avant la fin de la manche. Vous gagnez 3 points de Renommée.", "Par vent contraire, gagnez 1 @ de plus."),
    ("ESCALE À BRUMEVAL", DAY, "", "Posez-vous à Brumeval et échangez jusqu'à 2 colis avec la réserve. Votre équipage récupère tous ses jetons Fatigue.", ""),
    ("ORAGE D'ÉTÉ", NIGHT, "", "Chaque pilote dont le ballon se trouve au troisième étage doit réussir un test de CRAN-2 ou perdre un colis.", "Un paratonnerre annule cet effet."),
    ("ÉTOILE DU BERGER", NIGHT, "Navigatrice.", "Regardez les 3 premières cartes Vent, puis replacez-les dans l'ordre de votre choix.", ""),
    ("VOL DE NUIT", NIGHT, "Lanterne allumée.", "Brûlez une chandele pour avancer de 2 cases. Les douaniers de Brumeval ne peuvent pas vous contrôler ce tour-ci.", ""),
    ("CŒUR VAILLANT", NIGHT, "", "Relancez un dé après avoir vu son résultat. Cette carte ne peut être jouée qu'une fois par partie.", "Sur un 6, gagnez 2 @ aussitôt."),
    ("TOILE DÉCHIRÉE", NIGHT, "Couturier ou Aéronaute.", "Votre ballon descend d'un étage à chaque tour, tant que la déchirure n'a pas été recousue. Réparer coûte une action.", "Au sol, la réparation est gratuite."),
]  # fmt: skip
COSTS = [2, 1, 3, 2, 4, 1, 3, 2, 5]
STAR = '<svg viewBox="0 0 12 12"><path d="M6 0l1.6 4.2H12L8.5 7l1.3 4.6L6 9l-3.8 2.6L3.5 7L0 4.2h4.4z" fill="#b3261e"/></svg>'
# The sky from top to bottom, then the sun or the moon, the clouds, and the hills from far to near.
PALETTES = {
    DAY: ("#5aa7d8", "#fbe3b0", "#fff6d6", "#ffffff", "#9db98a", "#6f9a5c", "#47713f"),
    NIGHT: ("#101a44", "#6a5c9c", "#f4eecb", "#8d8fbf", "#3c4577", "#283158", "#171d3a"),
}
CSS = f"""{font_faces(FONTS)} @page {{ size: A4; margin: 16mm 10mm }} body {{ margin: 0; font: 10pt/1.15 "Crimson Text" }}
div {{ float: left; position: relative; width: 63mm; height: 88mm; box-sizing: border-box; border: .4mm solid #222 }}
h1 {{ margin: 0; padding: 0 3mm 0 12.5mm; color: white; font: bold 11pt/11mm "Fira Sans Condensed" }}
div > svg {{ display: block; width: 62.2mm; height: 33mm }} p svg {{ width: 1em; height: 1em; vertical-align: -.15em }}
section {{ height: 41mm; padding-top: 2.2mm; background: #f6eedb }} p {{ margin: 0 4mm 1.4mm; hyphens: auto }}
i, em {{ position: absolute; top: 2mm; font: bold 11pt/7mm "Fira Sans" }} i {{ right: 3.5mm; color: white }}
em {{ left: 3mm; width: 7mm; border-radius: 50%; background: #f3cf55; font-size: 13pt; text-align: center }}"""


def landscape(colour: str, rng: random.Random) -> str:
    """A balloon over hills."""
    top, horizon, sun, cloud, *hills = PALETTES[colour]
    svg = f'<linearGradient id="sky" x2="0" y2="1"><stop stop-color="{top}"/><stop offset="1" stop-color="{horizon}"/>'
    svg += '</linearGradient><rect width="124" height="66" fill="url(#sky)"/>'
    svg += f'<circle cx="{rng.choice([16, 106])}" cy="{rng.randint(12, 24)}" r="7" fill="{sun}"/>'
    for x, y in ((rng.randint(0, 124), rng.randint(10, 36)) for _ in range(4)):
        puffs = (
            f'<ellipse cx="{x + dx}" cy="{y + dy}" rx="{r}" ry="{r / 3}"/>' for dx, dy, r in ((0, 0, 14), (5, -3, 8))
        )
        svg += f'<g fill="{cloud}" opacity=".55">{"".join(puffs)}</g>'
    for y, fill in zip((44, 52, 59), hills, strict=True):
        crests = " ".join(
            f"Q{x + 15} {y - rng.randint(2, 14)} {x + 31} {y + rng.randint(-2, 3)}" for x in range(0, 124, 31)
        )
        svg += f'<path d="M0 66V{y} {crests} V66z" fill="{fill}"/>'
    cloth = rng.choice(["#c8402f", "#d9822b", "#2f8f83", "#a23f7c"])
    svg += f'<g transform="translate({rng.randint(38, 86)} {rng.randint(20, 24)}) scale({rng.uniform(0.85, 1.1):.2f})">'
    svg += '<path d="M-4 18L-3 26M4 18L3 26" stroke="#3a2a1a" stroke-width=".5"/><path d="M-4 25h8l-1 6h-6z" fill="#7a4f26"/>'
    for width, fill in ((1, cloth), (0.66, "#f7ecd2"), (0.28, cloth)):
        svg += f'<path transform="scale({width} 1)" d="M-4 19C-25 2-17-17 0-17S25 2 4 19z" fill="{fill}"/>'
    return f'<svg viewBox="0 0 124 66" preserveAspectRatio="none">{svg}</g></svg>'


def main() -> None:
    html, rng = "", random.Random(1)
    for number, ((title, colour, *texts), cost) in enumerate(zip(CARDS, COSTS, strict=True), 1):
        labelled = zip(("Conditions", "Objectif", "Bonus"), texts, strict=True)
        body = "".join(f"<p><b>{label} :</b> {text.replace('@', STAR)}</p>" for label, text in labelled if text)
        html += f'<div><h1 style="background: {colour}">{title}</h1><em>{cost}</em><i>{number}</i>'
        html += f"{landscape(colour, rng)}<section>{body}</section></div>"
    scan = worn(rasterised(html, CSS), "scan", random.Random(2))
    scan.save(Path(__file__).parent.parent / "raw/exemple-cartes.pdf", resolution=300, quality=70)


if __name__ == "__main__":
    main()
