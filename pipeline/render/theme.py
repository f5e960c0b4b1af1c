"""A theme is a folder under templates/. What it lacks comes from templates/base/."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import jinja2
import msgspec
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup

from pipeline.errors import RetirageError, did_you_mean
from pipeline.render import fonts, richtext
from pipeline.render.engine import Engine, Layout
from pipeline.textfile import read_text
from pipeline.tomlfile import load_toml
from pipeline.workspace import SHIPPED, Workspace

# The largest and the smallest size, in points.
SizeRange = tuple[float, float]


class ThemeSettings(msgspec.Struct, forbid_unknown_fields=True):
    fonts: list[str]
    # For cards with no variant, then for variants with no colour of their own.
    colours: list[str]
    card_text: SizeRange = (10.5, 6.5)
    card_title: SizeRange = (12, 7)
    sheet_text: SizeRange = (11, 8)


class Theme:
    def __init__(self, name: str, workspace: Workspace) -> None:
        themes = {key: path for key, path in workspace.lookup("templates/*").items() if (path / "theme.toml").is_file()}
        if name not in themes:
            raise RetirageError(f'no theme is called "{name}"', did_you_mean(name, themes))
        self._folders = [themes[name], workspace.root / "templates/base", SHIPPED / "templates/base"]
        self.settings = load_toml(themes[name] / "theme.toml", ThemeSettings)
        self._templates = SandboxedEnvironment(
            loader=jinja2.FileSystemLoader(self._folders), autoescape=True, undefined=jinja2.StrictUndefined
        )
        self._templates.filters["inline"] = partial(richtext.inline, icon=self._icon)
        self._templates.filters["blocks"] = partial(richtext.blocks, icon=self._icon)
        css = fonts.font_faces(self.settings.fonts) + "".join(map(self._read, ["base.css", "theme.css"]))
        self._engine = Engine(css, [*self._folders, *map(fonts.folder_of, self.settings.fonts)])

    def lay_out(self, template: str, **variables: object) -> Layout:
        try:
            html = self._templates.get_template(template).render(variables)
        except jinja2.TemplateError as error:
            raise RetirageError(f"this template fails ({error})", "Correct it.", self._find(template)) from error
        return self._engine.lay_out(html)

    def _find(self, name: str) -> Path | None:
        return next((folder / name for folder in self._folders if (folder / name).is_file()), None)

    def _read(self, name: str) -> str:
        path = self._find(name)
        return read_text(path) if path else ""

    def _icon(self, name: str) -> Markup:
        if not (path := self._find(f"icons/{name}.svg")):
            remedy = f"Add icons/{name}.svg to the theme, or replace it with a fix."
            raise RetirageError(f"the theme has no icon [[{name}]]", remedy)
        return Markup('<img class="icon" alt="" src="{}">').format(path.resolve().as_uri())


def check_glyphs(layout: Layout, name_of_page: Callable[[int], str]) -> None:
    for page, families, text in layout.letters_by_font():
        if missing := fonts.missing_glyphs(text, families):
            listed = ", ".join(f'"{character}" (U+{ord(character):04X})' for character in sorted(missing))
            raise RetirageError(f"the theme's fonts lack {listed}, on {name_of_page(page)}", "Replace it with a fix.")
