"""The render stage: data.json in, a print-ready PDF out."""

from pipeline.dependencies import require_pango
from pipeline.model.document import Deck, Document
from pipeline.workspace import Workspace

DEFAULT_THEME = "historical"


def pdf_name(document: Document) -> str:
    return "cards.pdf" if isinstance(document, Deck) else "sheet.pdf"


def render(document: Document, workspace: Workspace, theme_name: str | None = None) -> bytes:
    require_pango()
    # WeasyPrint takes most of a second to import, and needs the check above.
    from pipeline.render.cards import render_faces
    from pipeline.render.imposition import impose
    from pipeline.render.sheets import render_sheet
    from pipeline.render.theme import Theme

    theme = Theme(theme_name or document.theme or DEFAULT_THEME, workspace)
    if isinstance(document, Deck):
        return impose(render_faces(document, theme), document, theme)
    return render_sheet(document, theme)
