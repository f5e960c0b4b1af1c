"""Our markup as HTML. Everything else in the text is escaped."""

import re
from collections.abc import Callable
from itertools import groupby

from markupsafe import Markup, escape

from pipeline.markup import parse

# VOL-3, MOD +3, 4+, 2D6: never broken across lines.
_MODIFIER = re.compile(r"((?:\b[A-Z]{2,4} ?|(?<![\w+-]))[+−-]\d+\b|\b\d+\+(?!\w)|\b\d*D\d+(?:[+-]\d+)?\b)")
# Few fonts have these; their plain cousins look the same at card size.
_PLAINER = str.maketrans({"\u202f": "\u00a0", "\u2009": " ", "\u2010": "-", "\u2011": "-"})


def inline(text: str, icon: Callable[[str], Markup]) -> Markup:
    html = Markup()
    for run in parse(text.translate(_PLAINER)):
        if run.icon:
            piece = icon(run.text)
        else:
            parts = enumerate(_MODIFIER.split(run.text))
            piece = Markup().join(
                Markup('<span class="modifier">{}</span>').format(p) if i % 2 else p for i, p in parts
            )
        piece = Markup("<em>{}</em>").format(piece) if run.italic else piece
        html += Markup("<strong>{}</strong>").format(piece) if run.bold else piece
    return html


def blocks(text: str, icon: Callable[[str], Markup]) -> Markup:
    html = Markup()
    for paragraph in filter(str.strip, re.split(r"\n\s*\n", text)):
        for is_list, group in groupby(paragraph.split("\n"), key=lambda line: line.startswith("- ")):
            if is_list:
                items = Markup().join(Markup("<li>{}</li>").format(inline(line[2:], icon)) for line in group)
                html += Markup("<ul>{}</ul>").format(items)
            else:
                html += Markup("<p>{}</p>").format(inline("\n".join(group), icon).replace("\n", Markup("<br>")))
    return escape(html)
