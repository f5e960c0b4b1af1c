"""The pages' templates and their words, in French and English."""

import re
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
import msgspec

from pipeline.errors import RetirageError
from pipeline.model.doubt import Reason
from pipeline.report.proofs import spanning
from pipeline.text.markup import plain

FOLDER = Path(__file__).parent
PAGES = FOLDER / "pages"
LANGUAGES = ["fr", "en"]


class Words(msgspec.Struct):
    page: dict[str, str]
    changes: dict[str, str]
    doubts: dict[str, str] = msgspec.field(default_factory=lambda: {reason.value: reason.meaning for reason in Reason})
    # A pattern for an error's English cause, and the whole message in this language.
    errors: list[tuple[str, str]] = []

    def explain(self, error: RetirageError) -> str:
        place = f"{Path(str(error.where)).name}{self.page['colon']}" if error.where else ""
        for pattern, message in self.errors:
            if match := re.search(pattern, error.cause):
                return place + match.expand(message)
        return f"{self.page['failed']}{place}{error.cause}. {error.remedy}"


@cache
def words_of(lang: str) -> Words:
    return msgspec.toml.decode((FOLDER / f"words/{lang if lang in LANGUAGES else 'en'}.toml").read_bytes(), type=Words)


@cache
def _templates(folder: Path) -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader([folder, PAGES]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"plain": plain, "bare": lambda word: re.sub(r"\\(.)|\*+(?=\S)|(?<=\S)\*+", r"\1", word)}
    templates.globals["spanning"] = spanning
    return templates


def render_page(template: Path, lang: str, **variables: Any) -> str:
    words = words_of(lang)
    return (
        _templates(template.parent).get_template(template.name).render(variables, lang=lang, words=words, t=words.page)
    )
