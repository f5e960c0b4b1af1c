"""report.html: needs no server and no script, and shows the pictures that lie beside it."""

from pipeline.model.document import Deck, Document
from pipeline.model.reading import Reading
from pipeline.report.proofs import proofs_of
from pipeline.report.wording import LANGUAGES, PAGES, render_page


def report_html(document: Document, reading: Reading, original: Deck | None = None) -> str:
    proofs = sorted(proofs_of(document, reading), key=lambda proof: not proof.questions)
    lang = document.lang if document.lang in LANGUAGES else "en"
    variables = {"document": document, "reading": reading, "proofs": proofs, "original": original}
    return render_page(PAGES / "report.html", lang, pictures="", **variables)
