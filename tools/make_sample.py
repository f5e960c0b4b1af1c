"""Rebuilds the sample scan in raw/: typesets our invented game, then wears it as a scanner would.

.venv/bin/python -m tools.make_sample
"""

import random
from pathlib import Path

from benchmarks.sheets import FONTS, rasterised, worn
from pipeline.render.html.fonts import font_faces

DAY, NIGHT = "#a8621a", "#27407f"
# Title, colour, requirements, objective, bonus. "chandele" is a printed typo, for the sample's fix to mend.
CARDS = [
    ("LEVER L'ANCRE", DAY, "Aéronaute.", "Dépensez 2 sacs de lest pour élever votre ballon d'un étage. Il dérive ensuite d'une case dans le sens du vent.", "À l'aube, ne dépensez qu'un seul sac."),
    ("COURANT ASCENDANT", DAY, "", "Si votre ballon survole une plaine ou un désert, lancez 1D6 : sur 4+, il gagne un étage sans brûler de gaz.", ""),
    ("COURRIER URGENT", DAY, "Facteur ou Messagère.", "Livrez une lettre à la ville la plus éloignée avant la fin de la manche. Vous gagnez 3 points de Renommée.", "Par vent contraire, gagnez 1 point de plus."),
    ("ESCALE À BRUMEVAL", DAY, "", "Posez-vous à Brumeval et échangez jusqu'à 2 colis avec la réserve. Votre équipage récupère tous ses jetons Fatigue.", ""),
    ("ORAGE D'ÉTÉ", NIGHT, "", "Chaque pilote dont le ballon se trouve au troisième étage doit réussir un test de CRAN-2 ou perdre un colis.", "Un paratonnerre annule cet effet."),
    ("ÉTOILE DU BERGER", NIGHT, "Navigatrice.", "Regardez les 3 premières cartes Vent, puis replacez-les dans l'ordre de votre choix.", ""),
    ("VOL DE NUIT", NIGHT, "Lanterne allumée.", "Brûlez une chandele pour avancer de 2 cases. Les douaniers de Brumeval ne peuvent pas vous contrôler ce tour-ci.", ""),
    ("CŒUR VAILLANT", NIGHT, "", "Relancez un dé après avoir vu son résultat. Cette carte ne peut être jouée qu'une fois par partie.", ""),
    ("TOILE DÉCHIRÉE", NIGHT, "Couturier ou Aéronaute.", "Votre ballon descend d'un étage à chaque tour, tant que la déchirure n'a pas été recousue. Réparer coûte 1 action.", "Au sol, la réparation est gratuite."),
]  # fmt: skip
CSS = f"""{font_faces(FONTS)} @page {{ size: A4; margin: 16mm 10mm }} body {{ margin: 0; font: 10.5pt/1.2 "Crimson Text" }}
div {{ float: left; position: relative; width: 63mm; height: 88mm; box-sizing: border-box; border: .4mm solid #222 }}
h1 {{ margin: 0; padding: 4mm; color: white; font: bold 11pt "Fira Sans Condensed" }} p {{ margin: 3mm 4mm; hyphens: auto }}
i {{ position: absolute; top: 4mm; right: 4mm; color: white; font: bold 11pt "Fira Sans" }}"""


def main() -> None:
    html = ""
    for number, (title, colour, *texts) in enumerate(CARDS, 1):
        labelled = zip(("Conditions", "Objectif", "Bonus"), texts, strict=True)
        body = "".join(f"<p><b>{label} :</b> {text}</p>" for label, text in labelled if text)
        html += f'<div><h1 style="background: {colour}">{title}</h1><i>{number}</i>{body}</div>'
    scan = worn(rasterised(html, CSS), "scan", random.Random(2))
    scan.save(Path(__file__).parent.parent / "raw/exemple-cartes.pdf", resolution=300, quality=60)


if __name__ == "__main__":
    main()
