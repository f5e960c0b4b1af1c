"""A theme is a folder under templates/. What it lacks comes from templates/base/."""

import math
import random
import traceback
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple, TypeVar

import jinja2
import msgspec
from jinja2.runtime import Macro
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup

from pipeline.config.dependencies import require_pango
from pipeline.errors import Message, RetirageError, did_you_mean
from pipeline.language import load_language
from pipeline.model.document import Colour
from pipeline.render.html import fonts
from pipeline.render.html.richtext import RichText
from pipeline.storage.cache import Cache, digests_under
from pipeline.storage.compiled import compiled_templates
from pipeline.storage.textfile import read_text
from pipeline.storage.tomlfile import load_toml
from pipeline.storage.workspace import DEFAULT_THEME, SHIPPED, Workspace

if TYPE_CHECKING:
    from pipeline.render.html.engine import Engine, LaidOut

Result = TypeVar("Result")
Points = Annotated[float, msgspec.Meta(ge=4, le=100)]
# The largest size, then the smallest.
SizeRange = tuple[Points, Points]


# Styled here, since a theme that was copied from an earlier release has no rule for it.
_VALUED = Markup(
    '<span style="display: inline-block; position: relative; width: {width:.2f}em; margin: -0.2em 0.04em;'
    ' line-height: 1.3em; text-align: center; text-indent: 0; font-style: normal; color: {ink}">'
    '<img alt="" src="{url}" style="position: absolute; left: 0; top: 0; width: 100%; height: 1.3em">'
    '<strong style="position: relative; font-size: {size:.2f}em; line-height: 1">{value}</strong></span>'
)


_FIGURE = Markup('<img class="figure" alt="" src="{url}" style="width: {width:.1f}em; max-width: 100%">')
# In ems, so that it fits on a page.
_TALLEST_FIGURE = 42
# In ems: an icon's height as `_VALUED` has it, the size of a value of one character, and what longer ones share.
_ICON_HEIGHT, _SHORT_VALUE, _LONG_VALUE = 1.3, 0.95, 1.6
# Of the points and chances that drawings ask for, over and over.
_MOST_RECALLED, _MOST_DRAWINGS = 20_000, 500


class Cutout(NamedTuple):
    """An icon of the document's own. With no `url`, it prints as its name."""

    url: str
    # Width over height.
    shape: float
    ink: str | None
    # Of a diagram, in ems.
    height: float | None = None


class ThemeSettings(msgspec.Struct, forbid_unknown_fields=True):
    fonts: list[str]
    # For cards with no variant, then for variants with no colour of their own.
    colours: Annotated[list[Colour], msgspec.Meta(min_length=1)]
    format: Literal[1] = 1
    card_text: SizeRange = (10.5, 6.5)
    card_title: SizeRange = (12, 7)
    sheet_text: SizeRange = (11, 8)
    grey: bool = False


class _Symbols(msgspec.Struct):
    symbols: dict[str, str]


class Theme:
    def __init__(self, name: str | None, workspace: Workspace, cache: Cache, lang: str, terms: Sequence[str]) -> None:
        self._folders = [workspace.theme(name or DEFAULT_THEME), workspace.root / "templates/base"]
        self._folders.append(SHIPPED / "templates/base")
        self._workspace, self._cache = workspace, cache
        self._key = (digests_under(*self._folders), lang, terms)
        # By name. They are loaded once the theme has said whether it prints in grey.
        self.cutouts: dict[str, Cutout] = {}
        self.settings = load_toml(self._folders[0] / "theme.toml", ThemeSettings)
        self.phrases = load_language(lang).phrases
        self._templates = SandboxedEnvironment(
            loader=jinja2.FunctionLoader(self._template),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            finalize=_short,
            bytecode_cache=compiled_templates(__file__),
        )
        text = RichText(self._icon, load_toml(self._find("symbols.toml") or Path(), _Symbols).symbols, terms)
        for each in (text.inline, text.blocks, text.literal, text.struck):
            self._templates.filters[each.__name__] = _at_run_time(each)
        self._templates.globals.update(lang=lang, phrases=self.phrases, polar=_polar, chance=_chance, once=_once)

    def cached(self, inputs: object, result_type: type[Result], compute: Callable[[], Result]) -> Result:
        return self._cache.get((self._key, self.cutouts, inputs), result_type, compute)

    def recalled(self, subject: object, result_type: type[Result]) -> Result | None:
        """What was last noted about it."""
        return self._cache.find((self._key, subject), result_type, lambda result: ())

    def note(self, subject: object, result: object) -> None:
        self._cache.put((self._key, subject), result)

    def has_cached(self, inputs: object) -> bool:
        return self._cache.has((self._key, self.cutouts, inputs))

    def lay_out(self, template: str, **variables: object) -> "LaidOut":
        try:
            html = self._templates.get_template(template).render(variables)
        except (jinja2.TemplateError, ArithmeticError, LookupError, TypeError, ValueError) as error:
            places = [each for each in traceback.extract_tb(error.__traceback__) if each.filename.endswith(".j2")]
            where = f"{places[-1].filename}:{places[-1].lineno}" if places else self._find(template)
            raise RetirageError.of(
                "template-fails", where, error=str(error).replace("pipeline.model.document.", "")
            ) from error
        return self._engine.lay_out(html)

    def pdf(self, layout: "LaidOut", name_of_page: Callable[[int], Message] | None) -> bytes:
        """With no `name_of_page`, characters that no font has are let through."""
        if name_of_page and (missing := self.missing_on(layout)):
            cause = lacking({name_of_page(page): each for page, each in missing.items()})
            raise RetirageError.of("unprintable", causes=[cause], remedies=[Message("add-a-font")])
        return self._engine.pdf(layout)

    def missing_on(self, layout: "LaidOut") -> dict[int, set[str]]:
        """By page, the characters that no font has."""
        missing: dict[int, set[str]] = {}
        for page, families, text in layout.letters_by_font():
            if characters := fonts.missing_glyphs(text, families, self._fonts):
                missing.setdefault(page, set()).update(characters)
        return missing

    def missing_characters(self, text: str) -> set[str]:
        """Of those in plain text, which the symbol font covers whatever the theme."""
        return fonts.missing_glyphs(text, (self._fonts[-1].family,), self._fonts)

    @property
    def letter_widths(self) -> tuple[dict[str, float], dict[str, float]]:
        """In ems, in its first two fonts, which are usually those of the text and of the titles."""
        text = self._fonts[0]
        title = next((file for file in self._fonts[:-1] if file.family != text.family), text)
        return fonts.widths_in(text), fonts.widths_in(title)

    def pages(self, template: str, name: Message, **variables: object) -> bytes:
        """A PDF that needs no fitting. `name` says what it is, in errors."""
        return self.cached(
            (template, variables), bytes, lambda: self.pdf(self.lay_out(template, **variables), lambda page: name)
        )

    @cached_property
    def _fonts(self) -> list[fonts.FontFile]:
        return fonts.font_files(self.settings.fonts, self._folders[0])

    @cached_property
    def _engine(self) -> "Engine":
        require_pango()
        # WeasyPrint takes most of a second to import, and a cached result does without it.
        from pipeline.render.html.engine import Engine

        css = fonts.font_faces(self.settings.fonts, self._folders[0])
        css += fonts.with_fallback("".join(self._read(name) or "" for name in ("cards.css", "pages.css", "theme.css")))
        packaged = [file.path for file in self._fonts if not file.path.is_relative_to(self._folders[0].resolve())]
        return Engine(css, [*self._folders, self._workspace.root, *packaged], self._cache.track)

    def _find(self, name: str) -> Path | None:
        paths = ((folder.resolve(), (folder / name).resolve()) for folder in self._folders)
        return next((path for folder, path in paths if path.is_relative_to(folder) and path.is_file()), None)

    def _read(self, name: str) -> str | None:
        path = self._find(name)
        return read_text(path) if path else None

    def _template(self, name: str) -> tuple[str, str, None] | None:
        path = self._find(name)
        return (read_text(path), str(path), None) if path else None

    def _icon(self, text: str) -> Markup:
        name, _, value = text.partition(":")
        if (cutout := self.cutouts.get(name)) and cutout.height:
            return _FIGURE.format(url=cutout.url, width=min(cutout.height, _TALLEST_FIGURE) * cutout.shape)
        if cutout and not cutout.url:
            return Markup('<span class="mark">{}</span>').format(f"{value} {name.replace('_', ' ')}".strip())
        if cutout:
            picture = Markup('<img class="icon" alt="" src="{}">').format(cutout.url)
            return (
                _VALUED.format(
                    url=cutout.url,
                    width=_ICON_HEIGHT * cutout.shape,
                    ink=cutout.ink or "#000",
                    value=value,
                    size=_SHORT_VALUE if len(value) < 2 else _LONG_VALUE / len(value),
                )
                if value
                else picture
            )
        if not (path := self._find(f"icons/{name}.svg") or self._find(f"icons/{name}.png")):
            known = sorted({path.stem for folder in self._folders for path in folder.glob("icons/*")})
            raise RetirageError.of("theme-no-icon", name=name, hint=did_you_mean(name, known))
        return Markup('{}<img class="icon" alt="" src="{}">').format(value, path.as_uri())


def lacking(missing: dict[Message, set[str]]) -> Message:
    """One list, from the characters that each card or page lacks."""
    return Message.of("fonts-lack", letters=fonts.listed_characters(set().union(*missing.values())), places=[*missing])


def _at_run_time(text_filter: Callable[[str], Markup]) -> Callable[[object, str], Markup]:
    """Wraps a filter so that Jinja never runs it while compiling.

    A compiled template would otherwise keep the icons and terms of one document.
    """
    return jinja2.pass_context(lambda context, text: text_filter(text))


def _short(value: object) -> object:
    """Rounds a float, since long decimals make a drawing much slower to parse."""
    return round(value, 3) if isinstance(value, float) else value


@lru_cache(_MOST_DRAWINGS)
def _once(macro: Macro, *arguments: object) -> object:
    """Calls a macro, or gives what it gave for the same arguments. Most cards share their drawings."""
    if not isinstance(macro, Macro):
        raise TypeError("once() takes a macro, then its arguments")
    return macro(*arguments)


@lru_cache(_MOST_RECALLED)
def _polar(radius: float, degrees: float) -> str:
    """A point of an SVG path, clockwise from the top."""
    return f"{radius * math.sin(math.radians(degrees)):.3f} {-radius * math.cos(math.radians(degrees)):.3f}"


@lru_cache(_MOST_RECALLED)
def _chance(seed: str, low: int, high: int) -> int:
    """Always the same number for the same seed, so that each card keeps its ornament."""
    return low + int(random.Random(seed).random() * (high - low + 1))
