"""The card designs of invented games."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Game:
    css: str
    # By the class of its element: the values that a field takes, and where it is.
    fields: dict[str, tuple[list[str], str]]
    # The icons' colour, where they are drawn in the text's own ink.
    ink: str | None = None
    has_flavour: bool = False
    # With none, those of illustrated.py. Rules may have **bold** and *italic*.
    titles: list[str] | None = None
    rules: list[str] | None = None
    flavours: list[str] | None = None
    # The title ("h1") and the fields that have a dark outline.
    outlined: tuple[str, ...] = ()
    # Drawings that are the same on every card.
    ornaments: str = ""
    # With one, the pictures also have the grain of paper.
    dpi: int | None = None


COSTS = [str(cost) for cost in range(1, 10)]
GAMES = {
    "tavern": Game(
        """.card { background: #e9dcc0; border: 2.5mm solid #3a2414; font: 9pt/1.25 "Crimson Text" }
        h1 { left: 11mm; right: 2mm; top: 2.4mm; font: 12.5pt "Cardo"; text-align: center }
        img { left: 2mm; top: 10.5mm; width: 54mm; height: 34mm }
        .cost { left: 1.4mm; top: 1.2mm; width: 8mm; border-radius: 50%; background: #b8322a; color: white;
            font: bold 15pt/8mm "Fira Sans"; text-align: center }
        .type { left: 2mm; right: 2mm; top: 45.5mm; padding: .5mm 2mm; border: .3mm solid #3a2414; background: #d9c69c }
        .rules { left: 2mm; right: 2mm; top: 52mm; bottom: 7.5mm; padding: 1.3mm 2mm; background: #f7f0de;
            border: .3mm solid #3a2414 }
        .strength { right: 2mm; bottom: 1mm; padding: 0 2mm; border: .3mm solid; font: bold 11pt "Fira Sans" }""",
        {
            "cost": (COSTS, "top-left"),
            "type": (["Créature", "Objet magique", "Sortilège"], "left"),
            "strength": (["2/3", "4/4", "5/2", "3/6"], "bottom-right"),
        },
        has_flavour=True,
    ),
    "starport": Game(
        """.card { background: #111c2b; color: #e8f0f8; font: 8.5pt/1.3 "Fira Sans" }
        img { left: 0; top: 0; width: 63mm; height: 56mm }
        h1 { left: 11mm; right: 1mm; top: 42mm; transform: rotate(-6deg); font: bold 14pt "Chakra Petch";
            text-transform: uppercase; padding: .5mm 1mm; background: #a3233cdd; text-align: center }
        .level, .mirror { top: 2mm; width: 8mm; background: #f2d338; color: #111; text-align: center;
            font: bold 14pt/8mm "Chakra Petch" } .level { left: 2mm } .mirror { right: 2mm }
        .type { left: -9.5mm; top: 27mm; width: 28mm; transform: rotate(-90deg); background: #111c2b; padding: .6mm 0;
            text-align: center; text-transform: uppercase; letter-spacing: .05em }
        .rules { left: 4mm; right: 4mm; top: 60mm; text-align: center }""",
        {"level": (COSTS, "top-left"), "type": (["Vaisseau", "Station"], "left")},
        ink="#e8f0f8",
    ),
    "grimoire": Game(
        """.card { background: linear-gradient(#cfd8c4, #e8e4d0); border: 2mm solid #23321f; font: 9pt/1.25 "Cardo" }
        img { left: 12mm; top: 0; width: 47mm; height: 38mm }
        h1 { left: 0; right: 0; top: 39mm; font: bold 12pt "Crimson Text"; font-variant: small-caps;
            text-align: center; background: #23321f; color: #f1e7c4 }
        .attack, .defence { left: 1.6mm; width: 8.6mm; border-radius: 2mm; color: white; text-align: center;
            font: bold 15pt/8.6mm "Fira Sans Condensed" }
        .attack { top: 4mm; background: #8c1c24 } .defence { top: 17mm; background: #1e3f86 }
        .type { left: 0; right: 0; top: 46.5mm; text-align: center; font: bold italic 9pt "Crimson Text" }
        .rules { left: 3mm; right: 3mm; top: 52mm } .price { right: 2.5mm; bottom: 4.2mm }""",
        {
            "attack": (COSTS, "top-left"),
            "defence": (COSTS, "top-left"),
            "type": (["Allié. Érudit.", "Objet. Relique.", "Monstre."], "middle"),
            "price": (["200 écus", "350 écus"], "bottom-right"),
        },
        ink="#111",
        has_flavour=True,
    ),
    "bestiary": Game(
        """.card { background: #d8e6a8; border: 2.6mm solid #f0d040; font: 8.5pt/1.25 "Fira Sans" }
        h1 { left: 2mm; top: 1.5mm; font: bold 11.5pt "Fira Sans Condensed" }
        .life { right: 2mm; top: 1.5mm; color: #b01818; font: bold 11.5pt "Fira Sans" }
        img { left: 2.5mm; top: 8mm; width: 51mm; height: 33mm; border: .8mm solid #b09030 }
        .type { left: 8mm; right: 8mm; top: 43.5mm; background: #c8b050; text-align: center;
            font: italic 7.5pt "Cardo" }
        .rules { left: 3mm; right: 3mm; top: 51mm }""",
        {"life": (["40 PV", "60 PV", "90 PV", "120 PV"], "top-right"), "type": (["Bête des bois", "Oiseau"], "middle")},
    ),
    "circuit": Game(
        """.card { background: linear-gradient(90deg, #d85a14 11mm, #f4f4f0 11mm); font: 8.5pt/1.3 "Chakra Petch" }
        h1 { left: -26mm; top: 41mm; width: 63mm; transform: rotate(-90deg); color: white; text-align: right;
            font: bold 13pt "Fira Sans Condensed"; text-transform: uppercase }
        .cost { left: 1.5mm; top: 2mm; width: 8mm; background: #111; color: white; text-align: center;
            font: bold 14pt/8mm "Chakra Petch" }
        img { left: 11mm; top: 0; width: 52mm; height: 44mm }
        .type { left: 14mm; top: 46mm; font: bold 8.5pt "Chakra Petch" }
        .rules { left: 14mm; right: 3mm; top: 53mm }""",
        {"cost": (COSTS, "top-left"), "type": (["Programme : Virus", "Matériel : Puce"], "middle")},
    ),
    "duel": Game(
        """.card { background: #c08a48; border: 2mm solid #444; font: 7.5pt/1.2 "Crimson Text" }
        h1 { left: 2mm; right: 2mm; top: 2mm; padding: .4mm 1mm; border: .4mm solid #7a5020; font: 12pt "Cardo";
            font-variant: small-caps }
        img { left: 5mm; top: 12mm; width: 48mm; height: 44mm; border: .6mm solid #334 }
        .rules { left: 2mm; right: 2mm; top: 59mm; bottom: 4mm; padding: 4.5mm 1mm 0; background: #ecd8b8 }
        .type { left: 3mm; top: 59.5mm; z-index: 1; font: bold 8pt "Crimson Text" }
        .attack, .defence { bottom: 4.5mm; z-index: 1; font: bold 8pt "Cardo" }
        .attack { right: 19mm } .defence { right: 3mm }""",
        {
            "type": (["[Dragon / Effet]", "[Guerrier / Effet]"], "left"),
            "attack": (["ATK/1200", "ATK/800", "ATK/2500"], "bottom"),
            "defence": (["DEF/600", "DEF/1900", "DEF/0"], "bottom-right"),
        },
    ),
    "skirmish": Game(
        """.card { background: #ece8dc; font: 8pt/1.25 "Fira Sans Condensed" }
        h1 { left: 0; right: 0; top: 0; padding: 2.5mm 14mm 1.5mm 3mm; background: #283c28; color: white;
            font: bold 11pt "Fira Sans Condensed"; text-transform: uppercase }
        .points { right: 2mm; top: 2.6mm; color: #ffd860; font: bold 10pt "Fira Sans Condensed" }
        img { left: 0; top: 9mm; width: 63mm; height: 32mm }
        .move, .shot, .armour, .wounds { top: 43mm; width: 13mm; border: .3mm solid; background: white;
            text-align: center; font: bold 11pt/6.5mm "Fira Sans" }
        .move { left: 3mm } .shot { left: 17.5mm } .armour { left: 32mm } .wounds { left: 46.5mm }
        .rules { left: 3mm; right: 3mm; top: 54mm }""",
        {
            "points": (["15 pts", "40 pts", "85 pts"], "top-right"),
            "move": (["4", "6", "12"], "left"),
            "shot": (["3+", "4+", "5+"], "middle"),
            "armour": (["-1", "+1", "+2"], "middle"),
            "wounds": (["1", "2", "10"], "right"),
        },
        has_flavour=True,
    ),
    "harvest": Game(
        """.card { background: radial-gradient(#f8e8a0, #d8a838); font: 9pt/1.25 "Cardo"; text-align: center }
        h1 { left: 4mm; right: 4mm; top: 9mm; font: bold 13pt "Cardo" }
        .needs { left: 3mm; top: 3mm; font: 7.5pt "Fira Sans" } .price { right: 3mm; top: 3mm; font: 7.5pt "Fira Sans" }
        img { left: 14mm; top: 17mm; width: 35mm; height: 33mm; border-radius: 50% }
        .points { left: 3mm; top: 40mm; width: 8mm; border-radius: 50%; border: .4mm solid; background: #f8d820;
            font: bold 13pt/8mm "Cardo" }
        .rules { left: 5mm; right: 5mm; top: 55mm } .code { right: 3mm; bottom: 3.5mm; font: 7pt "Fira Sans" }""",
        {
            "needs": (["2 métiers", "3 champs", "1 étable"], "top-left"),
            "price": (["1 bois", "2 argile", "3 PA"], "top-right"),
            "points": (COSTS, "left"),
            "code": (["Niv. 2", "Niv. 3"], "bottom-right"),
        },
    ),
    "arena": Game(
        """.card { background: #18141c; color: #f0ece4; font: 8.5pt/1.25 "Fira Sans" }
        img { left: 0; top: 0; width: 63mm; height: 50mm }
        h1 { left: 0; right: 0; top: 44mm; padding: 1mm; background: #d8c8a0; color: #201008; text-align: center;
            font: bold 11pt "Crimson Text" }
        .cost, .attack, .life { width: 11mm; border-radius: 50%; text-align: center; font: bold 20pt/11mm "Fira Sans" }
        .cost { left: 1.5mm; top: 1.5mm; background: #2060d0 }
        .attack { left: 1.5mm; bottom: 3.5mm; background: #b88010 }
        .life { right: 1.5mm; bottom: 3.5mm; background: #c01818 }
        .type { left: 20mm; right: 20mm; bottom: 5mm; border: .3mm solid #887; text-align: center }
        .rules { left: 6mm; right: 6mm; top: 54mm; text-align: center }""",
        {
            "cost": (["0", "1", "7", "10", "12"], "top-left"),
            "attack": (["0", "1", "4", "11"], "bottom-left"),
            "life": (COSTS, "bottom-right"),
            "type": (["Bête", "Démon", "Pirate"], "bottom"),
        },
    ),
}

# No change to the reader may be made for these: they show what a new game can expect. Mend a fault on a copy, above.
KEPT_ASIDE = {
    "caravan": Game(
        """.card { background: #5a2e1c; font: 9.5pt/1.2 "Crimson Text"; color: #24140a }
        img { left: 0; top: 0; width: 63mm; height: 88mm }
        .rules { left: 5mm; right: 5mm; top: 49mm; height: 21mm; padding: 2mm; border-radius: 3mm; text-align: center;
            background: #f6ecd2e8 }
        h1 { left: 0; right: 0; top: 76mm; padding: 1mm 0; background: #5a2e1c; color: #ffe9b0; text-align: center;
            font: bold 12pt "Cardo" }
        .points { right: 3mm; top: 3mm; width: 10mm; border-radius: 50%; border: .5mm solid #5a2e1c; background: #fff;
            text-align: center; font: bold 18pt/10mm "Crimson Text" }
        small { color: white; background: #5a2e1c }""",
        {"points": (COSTS, "top-right")},
    ),
    "inquest": Game(
        """.card { background: #2c3038; font: 8.5pt/1.25 "Cardo" }
        h1 { left: 12mm; right: 3mm; top: 3mm; padding: .8mm 0; background: #e4e0d4; text-align: center;
            font: bold 11pt "Crimson Text" }
        .cost { left: 2.5mm; top: 2mm; width: 8mm; color: white; text-align: center; font: bold 19pt "Cardo" }
        img { left: 3mm; top: 11mm; width: 57mm; height: 33mm }
        .type { left: 3mm; top: 44mm; width: 57mm; background: #6a1f24; color: white; text-align: center;
            font: 7pt/4.5mm "Fira Sans"; text-transform: uppercase; letter-spacing: .1em }
        .rules { left: 3mm; right: 3mm; top: 48.5mm; bottom: 11mm; padding: 2mm; background: #e4e0d4 }
        .body, .mind { bottom: 3mm; width: 7mm; border-radius: 50%; color: white; text-align: center;
            font: bold 12pt/7mm "Fira Sans" }
        .body { left: 42mm; background: #a82828 } .mind { left: 52mm; background: #28509c } small { color: #ccc }""",
        {
            "cost": (COSTS, "top-left"),
            "type": (["Soutien", "Événement"], "middle"),
            "body": (COSTS, "bottom-right"),
            "mind": (COSTS, "bottom-right"),
        },
        ink="#111",
        has_flavour=True,
    ),
}
