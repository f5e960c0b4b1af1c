"""Invented games that are harder to read: display faces, outlines, grain, watermarks, small pictures and long rules."""

from benchmarks.games import COSTS, Game

ENGLISH_TITLES = [
    *("Ash Warden", "Call of the Tide", "Ill Omen", "Mirelle, Lantern Keeper", "Overclock", "Rust & Ruin"),
    *("The Last Ferry", "Hunter's Mark", "Steps in the Dark", "Ox", "Fire at Will!", "Relay MK II"),
    *("Second Wind", "Ice Wall", "Half-Buried Idol", "Vigil"),
]
ENGLISH = [
    "**Action:** Spend 2 @star to move an ally up to 3 spaces.",
    "**Forced** - When this card leaves play, lose 1 @heart.",
    "@shield: Draw 1 card.",
    "@coin, @shield: Ready this unit. Limit once per round.",
    "Allies you control get +1/+1 until the end of the turn.",
    "**Swift.** *(This unit may attack on the turn it arrives.)*",
    "Look at the top 5 cards of your deck, and put 1 of them into your hand.",
    "If you have 10 or more @star, gain @heart @heart.",
    "Each enemy at range 1-2 gets -1 @shield.",
    "Deal X damage, where X is the number of **Relic** cards you own.",
    "Ambush. Guard.",
]
FRENCH = [
    "**Réaction :** après qu'un ennemi attaque, infligez-lui 1 @heart.",
    "**Vol**, **Célérité**",
    "@shield : piochez 1 carte, puis défaussez-en 1.",
    "Les créatures que vous contrôlez gagnent +1/+0 jusqu'à la fin du tour.",
    "Vous pouvez dépenser @coin ou 1 @star pour relancer un dé.",
    "S'il y a 11 cartes ou plus dans votre défausse, gagnez @star @star.",
    "Choisissez un lieu où se trouve un allié *(même épuisé)* : il reçoit -2 en Force.",
    "À jouer durant la phase d'Événement.",
    "Tous les joueurs sauf vous perdent 1 @shield.",
]
_EN = {"rules": ENGLISH, "titles": ENGLISH_TITLES, "flavours": ['"We never asked what it cost." -Ilse Varn']}
_FR = {"rules": FRENCH}
_LOW = ["0", "1", "1", "2", "3", "4"]


def _shape(path: str, fill: str, box: str, stroke: str = "none") -> str:
    drawing = f'<path d="{path}" fill="{fill}" stroke="{stroke}" stroke-width=".6"/>'
    return f'<svg viewBox="0 0 12 12" style="{box}">{drawing}</svg>'


_HEXAGON, _SHIELD = "M6 .4L11 3.2V8.8L6 11.6L1 8.8V3.2z", "M1 1h10v5q0 4-5 6q-5-2-5-6z"
_BURST = "M6 0L7.5 2.4L10.2 1.8L9.6 4.5L12 6L9.6 7.5L10.2 10.2L7.5 9.6L6 12L4.5 9.6L1.8 10.2L2.4 7.5L0 6L2.4 4.5L1.8 1.8L4.5 2.4z"  # noqa: E501
_DIAMOND = "M6 0L12 6L6 12L0 6z"

ORNATE = {
    "saga": Game(
        """.card { background: #dccba0; font: 8.5pt/1.15 "EB Garamond" }
        img { left: 11mm; top: 0; width: 52mm; height: 44mm }
        h1 { left: 8mm; right: 3mm; top: 44.5mm; font: bold 10.5pt "Cinzel"; text-align: center }
        .cost { left: 2mm; top: 3mm; width: 9mm; color: white; font: bold 16pt/9mm "EB Garamond"; text-align: center }
        .will, .might, .guard { left: 2mm; font: bold 13pt "EB Garamond" }
        .will { top: 16mm } .might { top: 23mm } .guard { top: 30mm }
        .traits { left: 0; right: 0; top: 51mm; text-align: center; font: bold italic 8.5pt "Crimson Text" }
        .rules { left: 5mm; right: 5mm; top: 55.5mm }
        .type { left: 0; right: 0; bottom: 4mm; text-align: center; font: bold 7pt "Cinzel" }""",
        {
            "cost": (COSTS, "top-left"),
            "will": (_LOW, "top-left"),
            "might": (_LOW, "left"),
            "guard": (_LOW, "left"),
            "traits": (["Noble. Scout.", "Item. Weapon.", "Spell."], "middle"),
            "type": (["ALLY", "EVENT", "ATTACHMENT"], "bottom"),
        },
        ink="#111",
        has_flavour=True,
        dpi=170,
        ornaments=_shape(_HEXAGON, "#3a5a8a", "left: 1mm; top: 2mm; width: 11mm", "#111")
        + "".join(
            _shape(path, "#111", f"left: 6mm; top: {top}mm; width: 3.6mm")
            for path, top in ((_BURST, 17.4), (_DIAMOND, 24.4), (_SHIELD, 31.4))
        ),
        **_EN,
    ),
    "comic": Game(
        """.card { background: #1a3a7a; font: 8.5pt/1.2 "Cabin" } img { left: 0; top: 0; width: 63mm; height: 54mm }
        h1 { left: 14mm; right: 3mm; top: 3mm; font: 14pt/1 "Luckiest Guy"; color: #ffe030; text-align: center }
        .cost { left: 1mm; top: 1mm; width: 13mm; font: 19pt/13mm "Lilita One"; color: white; text-align: center }
        .type { left: 3mm; top: 49mm; padding: .3mm 3mm; background: #111; color: white; transform: skewX(-12deg);
            font: bold 8pt "Exo 2"; text-transform: uppercase }
        .rules { left: 3mm; right: 3mm; top: 54mm; bottom: 5mm; padding: 2mm; background: #fff; border: .5mm solid }
        small { color: white }""",
        {"cost": (_LOW, "top-left"), "type": (["Allié", "Amélioration", "Événement"], "left")},
        outlined=("h1", "cost"),
        ornaments=_shape(_BURST, "#d02020", "left: 1mm; top: 1mm; width: 13mm", "#111"),
        dpi=210,
        **_FR,
    ),
    "mainframe": Game(
        """.card { background: #d0d4d8; font: 8pt/1.2 "Arimo" } img { left: 5mm; top: 10mm; width: 55mm; height: 38mm }
        h1 { left: 14mm; top: 3mm; font: 500 12pt "Teko"; letter-spacing: .03em }
        .cost { left: 2mm; top: 1.5mm; width: 9mm; border: .7mm double; border-radius: 50%; background: white;
            font: bold 14pt/9mm "Exo 2"; text-align: center }
        .type { left: 7mm; top: 49.5mm; font: 8pt "Exo 2" } .rules { left: 7mm; right: 5mm; top: 54mm }
        .strength { left: 1mm; bottom: 4mm; width: 9mm; color: white; font: bold 13pt/9mm "Exo 2"; text-align: center }
        small { left: 30mm }""",
        {
            "cost": (["0", "1", "3", "8", "11"], "top-left"),
            "type": (["<b>PROGRAM:</b> Probe - Daemon", "<b>HARDWARE:</b> Chip", "<b>EVENT</b>"], "left"),
            "strength": (_LOW, "bottom-left"),
        },
        ink="#111",
        has_flavour=True,
        ornaments=_shape(_HEXAGON, "#333", "left: 1mm; bottom: 4mm; width: 9mm")
        + _shape(_BURST, "#b8bcc4", "left: 19mm; top: 54mm; width: 27mm"),
        dpi=125,
        **_EN,
    ),
    "realm": Game(
        """.card { background: #4a7048; border: 2.8mm solid #111; font: 8.5pt/1.12 "Libre Baskerville"; font-size: 7pt }
        h1 { left: 1mm; right: 1mm; top: 1.2mm; padding: .7mm 2mm; border: .4mm solid #222; border-radius: 2.5mm;
            background: #c8d4b8; font: bold 9.5pt "Crimson Text" }
        .cost { right: 3mm; top: 2.3mm; width: 3.8mm; border-radius: 50%; background: #b0a8a0; text-align: center;
            font: bold 9pt/3.8mm "Crimson Text" }
        img { left: 2mm; top: 8mm; width: 53.4mm; height: 38mm }
        .type { left: 1mm; right: 1mm; top: 46.4mm; padding: .6mm 2mm; border: .4mm solid #222; border-radius: 2.5mm;
            background: #c8d4b8; font: bold 8pt "Crimson Text" }
        .rules { left: 2mm; right: 2mm; top: 52.4mm; bottom: 5mm; padding: 1.3mm; background: #e0e8d4 }
        .power { right: 1mm; bottom: 2.4mm; padding: 0 2.5mm; border: .4mm solid; border-radius: 2mm; z-index: 1;
            background: #c8d4b8; font: bold 10pt "Crimson Text" } small { color: white }""",
        {
            "cost": (COSTS, "top-right"),
            "type": (["Créature : elfe et druide", "Créature légendaire : géant", "Artefact"], "left"),
            "power": (["1/1", "2/1", "0/4", "7/7"], "bottom-right"),
        },
        has_flavour=True,
        ornaments=_shape(_DIAMOND, "#b08020", "right: 3mm; top: 47.4mm; width: 3.6mm", "#111"),
        dpi=200,
        **_FR,
    ),
    "frontier": Game(
        """.card { background: #efe4cc; border: 3mm solid #8a5a2a; font: 8pt/1.25 "Roboto Slab"; text-align: center }
        h1 { left: 1mm; right: 1mm; top: 2mm; font: bold 14pt/1.05 "Roboto Slab"; text-transform: uppercase }
        img { left: 7mm; top: 15mm; width: 43mm; height: 33mm } .rules { left: 4mm; right: 4mm; top: 51mm }
        .rank { left: 2mm; bottom: 2.5mm; font: bold 13pt "Roboto Slab" } small { left: 36mm }""",
        {"rank": (["2", "7", "10", "9"], "bottom-left")},
        ornaments=_shape(_DIAMOND, "#b01818", "left: 8.5mm; bottom: 3.4mm; width: 4mm"),
        dpi=150,
        **_FR,
    ),
    "squadron": Game(
        """.card { background: #0c1018; color: #111; font: 7.5pt/1.2 "Jost"; text-align: center }
        img { left: 0; top: 0; width: 63mm; height: 36mm }
        h1 { left: 10mm; right: 10mm; top: 37mm; padding: .6mm 0; background: #c8ccd0; font: bold 9pt "Exo 2";
            text-transform: uppercase }
        .skill { left: 1.5mm; top: 36mm; width: 8mm; color: #f08020; font: bold 17pt "Exo 2" }
        .type { left: 10mm; right: 10mm; top: 43.5mm; color: #ddd; font: 7pt "Exo 2"; text-transform: uppercase }
        .fire, .dodge, .hull { left: 7mm; font: bold 13pt "Exo 2" }
        .fire { top: 49mm; color: #f03030 } .dodge { top: 57mm; color: #50d040 } .hull { top: 65mm; color: #f0e030 }
        .rules { left: 14mm; right: 3mm; top: 48.5mm; bottom: 10mm; padding: 1.5mm; background: #e8ecf0 }
        .points { right: 4mm; bottom: 3mm; color: white; font: bold 10pt "Exo 2" } small { color: #aaa }""",
        {
            "skill": (COSTS, "left"),
            "type": (["Corvette", "Light Fighter"], "middle"),
            "fire": (_LOW, "left"),
            "dodge": (_LOW, "left"),
            "hull": (COSTS, "bottom-left"),
            "points": (["12", "21", "38", "17"], "bottom-right"),
        },
        ink="#111",
        ornaments="".join(
            _shape(path, colour, f"left: 2mm; top: {top}mm; width: 4mm")
            for path, colour, top in ((_BURST, "#f03030", 50), (_DIAMOND, "#50d040", 58), (_SHIELD, "#f0e030", 66))
        ),
        dpi=170,
        **_EN,
    ),
    "colony": Game(
        """.card { background: #e8e4dc; border: 2mm solid #999; font: 7.5pt/1.2 "Jost"; text-align: center }
        .cost { left: 1mm; top: 1mm; width: 10mm; border: .4mm solid #555; background: #f4d420;
            font: bold 16pt/10mm "Jost" }
        .needs { left: 14mm; top: 3mm; padding: .3mm 2mm; background: #f0a050; font: bold 8pt "Jost" }
        h1 { left: 0; right: 0; top: 13mm; padding: .8mm 0; background: #48a040; font: 600 9.5pt "Jost";
            text-transform: uppercase }
        img { left: 0; top: 19.6mm; width: 59mm; height: 29mm } .rules { left: 3mm; right: 15mm; top: 52mm }
        .points { right: 2mm; bottom: 4mm; width: 11mm; border-radius: 50%; background: #b06838;
            font: bold 20pt/11mm "Jost" }""",
        {
            "cost": (["4", "11", "18", "23", "7"], "top-left"),
            "needs": (["max 5%", "-12°C", "3 Oceans"], "top"),
            "points": (["1", "2", "-1"], "bottom-right"),
        },
        has_flavour=True,
        ornaments=_shape(_BURST, "#806020", "right: 2mm; top: 2mm; width: 8mm", "#111"),
        dpi=200,
        **_EN,
    ),
    "crypt": Game(
        """.card { background: #201820; color: #f0e8d8; font: 9pt/1.15 "EB Garamond"; text-align: center }
        img { left: 0; top: 0; width: 63mm; height: 88mm }
        h1 { left: 3mm; right: 13mm; top: 3mm; font: bold 12pt/1.05 "Cinzel"; text-align: left; color: white }
        .type { left: 3mm; top: 14mm; font: bold 8pt "Oswald"; color: #ffd860; text-transform: uppercase }
        .cost { right: 2mm; top: 2mm; width: 10mm; color: white; font: bold 18pt/10mm "Cinzel" }
        .rules { left: 3mm; right: 3mm; bottom: 6mm; padding: 2mm; border-radius: 2mm; background: #100810c0 }""",
        {"cost": (COSTS, "top-right"), "type": (["Héros", "Maléfice", "Lieu"], "top-left")},
        outlined=("h1", "type", "cost"),
        ornaments=_shape(_SHIELD, "#701828", "right: 2mm; top: 2mm; width: 10mm", "#ddd"),
        dpi=230,
        **_FR,
    ),
    "voyage": Game(
        """.card { background: #28405c; font: 8.5pt/1.15 "Crimson Text" }
        img { left: 2mm; top: 2mm; width: 59mm; height: 44mm }
        .cost { left: 1mm; top: 1mm; width: 11mm; color: white; font: bold 15pt/11mm "Cabin"; text-align: center }
        h1 { left: 4mm; top: 46.5mm; color: white; font: bold 11pt "Oswald"; text-transform: uppercase }
        .might, .life { top: 39mm; width: 9mm; font: bold 14pt/9mm "Cabin"; text-align: center }
        .might { right: 13mm } .life { right: 3mm; color: white }
        .type { left: 2mm; right: 2mm; top: 53mm; background: #182838; color: #eee; text-align: center;
            font: italic 7.5pt "Cabin" }
        .rules { left: 2mm; right: 2mm; top: 57mm; bottom: 4.5mm; padding: 1.5mm 2mm; background: #ece4d4 }
        small { color: white }""",
        {
            "cost": (COSTS, "top-left"),
            "might": (_LOW, "right"),
            "life": (COSTS, "right"),
            "type": (["Hero - Captain", "Villain - Sorcerer", "Item"], "middle"),
        },
        has_flavour=True,
        ornaments=_shape(_HEXAGON, "#181818", "left: 1mm; top: 1mm; width: 11mm", "#c8a858")
        + _shape(_BURST, "#e8e4dc", "right: 13mm; top: 39mm; width: 9mm", "#111")
        + _shape(_SHIELD, "#282828", "right: 3mm; top: 39.4mm; width: 9mm", "#ddd"),
        dpi=190,
        **_EN,
    ),
    "bazaar": Game(
        """.card { background: #f0dca8; border: 2mm solid #a03020; font: 8.5pt/1.2 "Cabin"; text-align: center }
        h1 { left: 2mm; right: 2mm; top: 2mm; font: 14pt/1 "Lilita One"; color: white }
        img { left: 4mm; top: 13mm; width: 51mm; height: 34mm; border-radius: 4mm }
        .rules { left: 3mm; right: 3mm; top: 50mm }
        .cost { left: 2mm; bottom: 3mm; width: 9mm; font: 15pt/9mm "Lilita One" }
        .type { left: 14mm; right: 14mm; bottom: 4mm; font: bold 8pt "Cabin"; color: #a03020 } small { left: 42mm }""",
        {"cost": (COSTS, "bottom-left"), "type": (["Marchandise", "Personnage", "Bâtiment"], "bottom")},
        outlined=("h1",),
        ornaments=_shape(_BURST, "#f0b820", "left: 2mm; bottom: 3mm; width: 9mm", "#603010"),
        dpi=180,
        **_FR,
    ),
    "dossier": Game(
        """.card { background: #e4e0d8; font: 8pt/1.2 "Fira Sans Condensed" }
        h1 { left: 0; right: 0; top: 0; padding: 3mm 3mm 1mm 14mm; background: #701818; color: white;
            font: 500 11pt "Oswald" }
        .cost { left: 2.5mm; top: 2mm; width: 8mm; border: .4mm solid white; color: white; text-align: center;
            font: bold 14pt/7.5mm "Oswald" }
        img { left: 0; top: 11.5mm; width: 63mm; height: 34mm }
        .type { left: 4mm; top: 47mm; font: italic bold 8pt "Arimo" } .rules { left: 4mm; right: 4mm; top: 52mm }
        .reward { right: 4mm; bottom: 4mm; font: bold 9pt "Oswald" }""",
        {
            "cost": (_LOW, "top-left"),
            "type": (["Agent", "Mission secrète", "Équipement"], "left"),
            "reward": (["2 PV", "5 PV", "1 PV"], "bottom-right"),
        },
        ink="#111",
        has_flavour=True,
        ornaments=_shape(_SHIELD, "#d0ccc0", "left: 20mm; top: 54mm; width: 23mm"),
        dpi=160,
        **_FR,
    ),
    "orbit": Game(
        """.card { background: linear-gradient(#102848, #385878); font: 8pt/1.2 "Exo 2"; color: white }
        img { left: 3mm; top: 13mm; width: 57mm; height: 36mm }
        h1 { left: 3mm; right: 14mm; top: 2.4mm; font: bold 11pt "Jost"; text-transform: uppercase }
        .type { left: 3mm; top: 8.4mm; font: italic 7pt "Exo 2"; color: #b0d8f8 }
        .cost { right: 2mm; top: 2mm; width: 10mm; color: #111; text-align: center; font: bold 15pt/10mm "Jost" }
        .rules { left: 4mm; right: 4mm; top: 52mm; text-align: center }
        .hull { right: 3mm; bottom: 3mm; width: 10mm; text-align: center; font: bold 13pt/9mm "Jost" }""",
        {
            "type": (["Ship", "Base - Outpost", "Gambit"], "top-left"),
            "cost": (COSTS, "top-right"),
            "hull": (["3", "4", "6", "10"], "bottom-right"),
        },
        ink="#fff",
        ornaments=_shape(_HEXAGON, "#f0d040", "right: 2mm; top: 2mm; width: 10mm", "#111")
        + _shape(_SHIELD, "#181818", "right: 3mm; bottom: 2mm; width: 10mm", "#aaa"),
        dpi=160,
        **_EN,
    ),
}

# As with those in games.py, no change to the reader may be made for these.
ORNATE_KEPT_ASIDE = {
    "abbey": Game(
        """.card { background: #e6dcc4; border: 2.4mm solid #403828; font: 9pt/1.15 "EB Garamond" }
        .type { left: 0; right: 0; top: .8mm; text-align: center; font: 6.5pt "Cinzel" }
        h1 { left: 10mm; right: 10mm; top: 4mm; text-align: center; font: bold 11pt/1 "EB Garamond" }
        .cost { left: 1mm; top: 1mm; width: 9mm; color: white; text-align: center; font: bold 14pt/9mm "Cardo" }
        img { left: 2mm; top: 12mm; width: 54mm; height: 33mm } .rules { left: 3mm; right: 3mm; top: 47.5mm }
        .faith { left: 20mm; right: 20mm; bottom: 4mm; text-align: center; font: bold 9pt "Cardo" }""",
        {
            "type": (["RELIQUE", "MOINE", "PRÉSAGE"], "top"),
            "cost": (_LOW, "top-left"),
            "faith": (["Foi 2", "Foi 3", "Foi 5"], "bottom"),
        },
        ink="#111",
        has_flavour=True,
        ornaments=_shape(_DIAMOND, "#602020", "left: .5mm; top: .5mm; width: 10mm"),
        dpi=175,
        **_FR,
    ),
    "safari": Game(
        """.card { background: #f4ecd8; font: 8pt/1.2 "Roboto Slab" }
        img { left: 0; top: 0; width: 63mm; height: 50mm }
        h1 { left: 14mm; right: 3mm; top: 41mm; font: 13pt "Lilita One"; color: white; text-align: right }
        .cost, .speed { left: 2mm; width: 9mm; border-radius: 1.5mm; text-align: center; font: bold 14pt/9mm "Arimo" }
        .cost { top: 2mm; background: #fff } .speed { top: 13mm; background: #287038; color: white }
        .rules { left: 4mm; right: 4mm; top: 53mm }
        .type { right: 4mm; bottom: 4mm; font: bold 7.5pt "Oswald"; text-transform: uppercase; color: #804818 }""",
        {
            "cost": (COSTS, "top-left"),
            "speed": (["+1", "+2", "-1", "0"], "top-left"),
            "type": (["Savane", "Marais", "Haute montagne"], "bottom-right"),
        },
        outlined=("h1",),
        has_flavour=True,
        dpi=200,
        **_FR,
    ),
}
