"""The pages' templates and their words, in French and English."""

import base64
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
import msgspec

from pipeline.errors import Catalogue, Message, RetirageError, Wording, english, read_catalogue
from pipeline.language import load_language
from pipeline.model.boxes import union
from pipeline.model.doubt import Doubt, Reason
from pipeline.storage.compiled import compiled_templates
from pipeline.text.markup import plain

FOLDER = Path(__file__).parent
PAGES = FOLDER / "pages"
LANGUAGES = ["fr", "en"]


class Words(msgspec.Struct):
    page: dict[str, str]
    changes: dict[str, str]
    doubts: dict[str, str] = msgspec.field(default_factory=lambda: {reason.value: reason.meaning for reason in Reason})


@cache
def words_of(lang: str) -> Words:
    return msgspec.toml.decode((FOLDER / f"words/{lang if lang in LANGUAGES else 'en'}.toml").read_bytes(), type=Words)


@cache
def catalogue_of(lang: str) -> Catalogue:
    return {**english(), **read_catalogue(FOLDER / f"words/errors.{lang}.toml")}


@dataclass
class Teller:
    """Words errors and notices for the review page, which names a card by its title and a file without its folder."""

    lang: str
    # By id.
    titles: Mapping[str, str] = field(default_factory=dict)

    def tell(self, message: Message) -> str:
        return _capitalised(self._wording.text(message))

    def explain(self, error: RetirageError) -> str:
        text = f"{self._wording.text(error.message)}. {self._wording.remedy(error.message)}"
        if not error.where:
            return _capitalised(text)
        words = words_of(self.lang).page
        place = re.sub(r":(\d+)$", rf", {words['line']} \1", Path(str(error.where)).name)
        return place + words["colon"] + text

    def doubt(self, doubt: Doubt) -> str:
        words = words_of(self.lang)
        return words.page["colon"].join(filter(None, [doubt.text, words.doubts[doubt.reason]]))

    def part_name(self, part: str) -> str:
        """Of a card: its title, a field or a section."""
        words = words_of(self.lang).page
        labels = load_language(self.lang).labels.get(part, [part.replace("-", " ")])
        return words.get(f"place_{part}") or words.get(f"part_{part}") or _capitalised(labels[0])

    @property
    def _wording(self) -> Wording:
        return Wording(catalogue_of(self.lang), self._shown)

    def _shown(self, name: str, value: Any) -> object:
        if name == "cards":
            return [self.titles.get(each, each) if isinstance(each, str) else each for each in value]
        if name == "card":
            return self.titles.get(value, value)
        if name == "part":
            return self.part_name(value)
        if name == "size":
            return value.replace(".", load_language(self.lang).phrases["decimal"])
        if name == "input":
            return words_of(self.lang).page.get(value, value)
        return Path(value).name if name == "file" else value


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


@cache
def _templates(folder: Path) -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader([folder, PAGES]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        bytecode_cache=compiled_templates(__file__),
    )
    templates.filters |= {"plain": plain, "bare": lambda word: re.sub(r"\\(.)|\*+(?=\S)|(?<=\S)\*+", r"\1", word)}
    templates.filters["data_url"] = lambda png: f"data:image/png;base64,{base64.b64encode(png).decode()}"
    templates.globals["union"] = union
    return templates


def render_page(template: Path, lang: str, **variables: Any) -> str:
    words = words_of(lang)
    return (
        _templates(template.parent).get_template(template.name).render(variables, lang=lang, words=words, t=words.page)
    )
