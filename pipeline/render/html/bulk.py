"""Holds pictures and plain drawings back from a page's HTML, whose parser takes them a letter at a time."""

import hashlib
import re
from typing import NamedTuple
from xml.etree import ElementTree

HELD_DRAWING = "data-held"
_PICTURE = re.compile(r'(<img [^<>]*?src=")(data:[^"&]+)')
_DRAWING = re.compile(r"<svg( [^<>]*)>(.*?)</svg>", re.DOTALL)
# What is drawn the same wherever it stands, and needs nothing else from the PDF: no font, gradient or group.
_PLAIN_SHAPES = {"svg", "g", "path", "rect", "circle"}
_PLAIN_ATTRIBUTE = re.compile(r"d|r?[xy]|c[xy]|r|width|height|viewBox|class|transform|(fill|stroke)(-.*)?")


class Slimmed(NamedTuple):
    html: str
    # By the address that stands for it, each picture's own.
    pictures: dict[str, str]
    # Each emptied <svg> has its index here as an attribute.
    drawings: list[ElementTree.Element]


def slimmed(html: str) -> Slimmed:
    pictures: dict[str, str] = {}
    drawings: list[ElementTree.Element] = []

    def hold_picture(match: re.Match[str]) -> str:
        address = f"held:{hashlib.sha256(match[2].encode()).hexdigest()}"
        pictures[address] = match[2]
        return match[1] + address

    def hold_drawing(match: re.Match[str]) -> str:
        if (drawing := _plain_drawing(match[0])) is None:
            return match[0]
        drawings.append(drawing)
        return f'<svg{match[1]} {HELD_DRAWING}="{len(drawings) - 1}"></svg>'

    return Slimmed(_PICTURE.sub(hold_picture, _DRAWING.sub(hold_drawing, html)), pictures, drawings)


def _plain_drawing(svg: str) -> ElementTree.Element | None:
    try:
        drawing = ElementTree.fromstring(svg)
    except ElementTree.ParseError:  # HTML allows what XML does not.
        return None
    is_plain = all(
        each.tag in _PLAIN_SHAPES and all(map(_PLAIN_ATTRIBUTE.fullmatch, each.attrib)) for each in drawing.iter()
    )
    return drawing if is_plain and "url(" not in svg else None
