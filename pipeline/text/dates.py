"""Dates as people type them. Day comes before month, as in France."""

import contextlib
import datetime
import re

from pipeline.errors import RetirageError
from pipeline.text.normalise import fold

_MONTHS = "jan fe[vb] mar a[vp]r ma[iy] jui?n jui?l aou|aug sep oct nov dec"


def parse_date(text: str, where: object = None) -> datetime.date:
    words = fold(text.strip())
    if words in ("today", "aujourd'hui"):
        return datetime.date.today()
    for number, month in enumerate(_MONTHS.split(), 1):
        words = re.sub(rf"(?<=\d)(?:er)?[\s-]+(?:{month})[a-z]*\.?[\s-]+", f"/{number}/", words)
    with contextlib.suppress(ValueError):
        if match := re.fullmatch(r"(\d{4})[/.-](\d\d?)[/.-](\d\d?)(?:[t ][\d:.]+z?)?", words):
            return datetime.date(*map(int, match.groups()))
        if match := re.fullmatch(r"(\d\d?)[/. -](\d\d?)[/. -](\d{4}|\d\d)", words):
            return datetime.date(int(match[3]) + (2000 if len(match[3]) == 2 else 0), int(match[2]), int(match[1]))
    raise RetirageError.of("bad-date", where, text=text)
