"""Card designs that are put together at random, so that a fresh seed is a game which the reader has never met."""

import random

from benchmarks.games import COSTS, Game
from benchmarks.ornate import ENGLISH, ENGLISH_TITLES, FRENCH

_TEXT_FONTS = ["Arimo", "Cabin", "Cardo", "Crimson Text", "EB Garamond", "Exo 2", "Fira Sans Condensed", "Jost"]
_TITLE_FONTS = ["Cinzel", "Crimson Text", "Exo 2", "Lilita One", "Luckiest Guy", "Oswald", "Roboto Slab", "Teko"]
_NUMBER_FONTS = ["Arimo", "Cabin", "Exo 2", "Lilita One", "Oswald", "Roboto Slab", "Teko"]
_WORDS = {
    "fr": (["Créature", "Événement", "Équipement", "Lieu", "Sort"], ["Noble", "Bête", "Relique"], ["FORCE", "VIE"]),
    "en": (["Creature", "Event", "Upgrade", "Location", "Spell"], ["Noble", "Beast", "Relic"], ["POWER", "LIFE"]),
}
_DIGITS = [str(digit) for digit in range(8)]
# In millimetres from the top of the card, for each place of the title: its own, and that of the type line.
_HEIGHTS = {"top": (2.5, 43), "middle": (35, 43), "foot": (76.5, 38)}


def composed(seed: int) -> Game:
    rng = random.Random(seed)
    lang, place, hue = rng.choice(["fr", "fr", "en"]), rng.choice(list(_HEIGHTS)), rng.randrange(360)
    kinds, traits, statistics = _WORDS[lang]
    title_top, type_top = _HEIGHTS[place]
    ink, paper = rng.choice([("#161412", "#ece4d0"), ("#161412", "#e0e8ece8"), ("#f2efe6", "#181420e8")])
    is_outlined = rng.random() < 0.3
    banner = "color: white" if is_outlined else rng.choice(["background: #e2d2aa", "background: #223; color: #fed"])
    case = rng.choice(["", "text-transform: uppercase"])
    badge = f"""width: 8mm; border: .4mm solid #554; border-radius: {rng.choice(["50%", "1.5mm"])}; text-align: center;
        font: bold 15pt/8mm "{rng.choice(_NUMBER_FONTS)}";
        {rng.choice([f"background: hsl({hue + 90}, 65%, 32%); color: white", "background: #f0dca0"])}"""
    css = f""".card {{ background: hsl({hue}, 35%, 28%); font: {rng.uniform(7.5, 9):.1f}pt/1.15
            "{rng.choice(_TEXT_FONTS)}" }}
        img {{ left: 0; top: 0; width: 63mm; height: {rng.choice([type_top, 88])}mm }} small {{ color: white }}
        h1 {{ left: 12.5mm; right: 3mm; top: {title_top}mm; text-align: {rng.choice(["left", "center"])};
            font: bold 10pt/6.5mm "{rng.choice(_TITLE_FONTS)}"; padding: 0 1mm; {banner}; {case} }}
        .type, .rules {{ left: 3mm; right: 3mm; padding: 0 2mm; color: {ink}; background: {paper} }}
        .type {{ top: {type_top}mm; font-weight: bold; line-height: 5mm; {rng.choice(["", "text-align: center"])};
            {rng.choice(["", "text-transform: uppercase", "font-style: italic"])} }}
        .rules {{ top: {type_top + rng.choice([5, 5.5])}mm; height: 26mm; padding-top: 1mm;
            text-align: {rng.choice(["left", "center", "justify"])} }}
        .cost {{ left: 2mm; top: 1.5mm; {badge} }}"""
    joint = rng.choice([" - ", " • ", None])
    types = [f"{kind}{joint}{trait}" for kind in kinds for trait in traits] if joint else kinds
    fields = {"cost": (COSTS, "top-left"), "type": (types, "middle")}
    # A title at the foot leaves room for no statistic there.
    match rng.choice(["none", "column"] if place == "foot" else ["column", "corners", "labelled", "pair"]):
        case "column":
            css += f".first, .second {{ left: 2mm; {badge} }} .first {{ top: 13mm }} .second {{ top: 23mm }}"
            fields |= {"first": (_DIGITS, "top-left"), "second": (_DIGITS, "left")}
        case "corners":
            css += f".first, .second {{ top: 76mm; {badge} }} .first {{ left: 2mm }} .second {{ right: 2mm }}"
            fields |= {"first": (_DIGITS, "bottom-left"), "second": (_DIGITS, "bottom-right")}
        case "labelled":
            css += """.first, .second { top: 78mm; padding: .5mm 2mm; background: #222; color: white; font-size: 7pt }
                .first { left: 5mm } .second { right: 5mm } .first b, .second b { font-size: 10pt }"""
            for key, name, side in zip(("first", "second"), statistics, ("left", "right"), strict=True):
                fields[key] = ([f"{name} <b>{digit}</b>" for digit in _DIGITS], f"bottom-{side}")
        case "pair":
            css += ".first { right: 3mm; top: 77mm; padding: .3mm 2.5mm; background: #ddd; font-size: 12pt }"
            fields["first"] = ([f"{one}/{other}" for one in "0235" for other in "1347"], "bottom-right")
    # Only a title at the top has room for a second line.
    titles = [title for title in ENGLISH_TITLES if place == "top" or len(title) <= 20]
    return Game(
        css,
        fields,
        ink=rng.choice([None, ink]),
        has_flavour=rng.random() < 0.5,
        titles=titles if lang == "en" else None,
        rules=ENGLISH if lang == "en" else FRENCH,
        flavours=["Nobody comes back from the marsh."] if lang == "en" else None,
        outlined=("h1",) if is_outlined else (),
        dpi=rng.choice([125, 150, 180, 220, 300]),
    )
