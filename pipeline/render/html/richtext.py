"""Our markup as HTML. Everything else in the text is escaped."""

import re
from collections.abc import Callable, Sequence

from markupsafe import Markup

from pipeline.text.markup import blocks_of, parse, pieces_to_strike, tied
from pipeline.text.normalise import visible

# ABC-3, ABC +3, 4+, 2D6: never broken across lines.
_MODIFIER = r"(?:\b[A-Z]{2,4} ?|(?<![\w+-]))[+−–-]\d+(?:[dD]\d+)?\b|\b\d+\+(?!\w)|\b\d*[dD]\d+(?:[+−-]\d+)?\b"
# Few fonts have these; their plain cousins look the same at card size.
_PLAINER = str.maketrans({"\u202f": "\u00a0", "\u2009": " ", "\u2010": "-", "\u2011": "-"})


class RichText:
    def __init__(self, icon: Callable[[str], Markup], symbols: dict[str, str], terms: Sequence[str]) -> None:
        """`symbols` are characters that print as an icon; `terms` are the game's words that stand out."""
        self._icon = icon
        self._symbols = symbols
        spelt = (re.sub("['’]", "['’]", re.escape(term)) for term in sorted(filter(None, terms), key=len, reverse=True))
        self._special = re.compile(
            rf"(?P<modifier>{_MODIFIER})|(?P<symbol>{'|'.join(map(re.escape, symbols)) or '(?!)'})"
            rf"|(?P<term>\b(?:{'|'.join(spelt) or '(?!)'})s?\b(?!\s?[+−–-]\d))"
        )

    def inline(self, text: str) -> Markup:
        html = Markup()
        for run in parse(tied(visible(text).translate(_PLAINER))):
            piece = self._icon(run.text) if run.icon else self._marked(run.text)
            piece = Markup("<em>{}</em>").format(piece) if run.italic else piece
            html += Markup("<strong>{}</strong>").format(piece) if run.bold else piece
        return html

    def literal(self, text: str) -> Markup:
        """Words with no markup, such as a name."""
        return Markup.escape(visible(text).translate(_PLAINER))

    def blocks(self, text: str) -> Markup:
        html = Markup()
        for is_list, lines in blocks_of(text):
            if is_list:
                items = Markup().join(Markup("<li>{}</li>").format(self.inline(line)) for line in lines)
                html += Markup("<ul>{}</ul>").format(items)
            else:
                html += Markup("<p>{}</p>").format(self.inline("\n".join(lines)).replace("\n", Markup("<br>")))
        return html

    def struck(self, words: str) -> Markup:
        """Removed words, with their numbers and signs boxed and not struck."""
        return Markup().join(
            Markup("<del>{}</del>" if is_struck else '<del class="value">{}</del>').format(self.literal(piece))
            for piece, is_struck in pieces_to_strike(words)
        )

    def _marked(self, text: str) -> Markup:
        html, end = Markup(), 0
        for match in self._special.finditer(text):
            html += text[end : match.start()]
            if match.lastgroup == "symbol":
                html += self._icon(self._symbols[match[0]])
            else:
                html += Markup('<span class="{}">{}</span>').format(match.lastgroup, match[0])
            end = match.end()
        return html + text[end:]
