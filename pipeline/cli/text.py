"""fix and glossary: the corrector by itself."""

import difflib
import sys
from pathlib import Path

import click

from pipeline import fix_text
from pipeline.cli import options
from pipeline.errors import RetirageError
from pipeline.model.document import Deck, Document, texts_of
from pipeline.storage.textfile import decode, read_json, read_text
from pipeline.storage.workspace import Workspace, write_atomic
from pipeline.text.markup import plain


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE|-]...", type=click.Path(allow_dash=True, readable=False))
@click.option("--lang", metavar="CODE", help="fr or en.")
@click.option("--game", metavar="NAME", help='A game in corrections/games/, or "none".')
@click.option("--diff", is_flag=True, help="Print the changed lines instead of the text.")
@click.option("--log", type=click.Path(path_type=Path), metavar="FILE", help="Write changes and doubts as JSON.")
@click.option("--no-typography", is_flag=True, help="Leave apostrophes, quotes and spaces as they are.")
@click.option("--encoding", metavar="NAME", help="Of the text, where its accents come out wrong.")
def fix(
    files: tuple[str, ...],
    lang: str | None,
    game: str | None,
    diff: bool,
    log: Path | None,
    no_typography: bool,
    encoding: str | None,
) -> None:
    """Correct text, from files or standard input to standard output."""
    from pipeline.report.listings import as_json, describe_doubt

    if log and any(log.resolve() == Path(name).resolve() for name in files):
        raise RetirageError.of("log-over-text", log)
    texts = [
        decode(sys.stdin.buffer.read(), "stdin", encoding) if name == "-" else read_text(Path(name), encoding=encoding)
        for name in files or "-"
    ]
    source = "".join(text.rstrip("\n") + "\n\n" for text in texts[:-1]) + texts[-1]
    result = fix_text(source, lang=lang, game=game, typography=not no_typography)
    if log:
        record = {"format": 1, "changes": result.changes, "doubts": result.doubts}
        write_atomic(log, as_json(record))
    output = result.text
    if diff:
        lines = difflib.unified_diff(source.splitlines(), output.splitlines(), "as read", "corrected", lineterm="")
        output = "".join(f"{line}\n" for line in lines)
    click.echo(output.encode(), nl=False)
    for doubt in result.doubts:
        click.echo(f"doubt: {describe_doubt(doubt)}", err=True)


@click.command()
@click.argument("doc", type=click.Path(path_type=Path, readable=False))
@options.out
def glossary(doc: Path, out: Path | None) -> None:
    """Draft a game file from DOC's recurring terms, on standard output.

    DOC is a built document's name, a data.json or a text file.
    """
    from pipeline.correct.glossary import draft_game
    from pipeline.language.detection import detect_language

    path = doc if doc.is_file() else Workspace.find(out=out).out / doc.name / "data.json"
    if path.suffix.lower() == ".json":
        document = read_json(path, Document, "build")
        titles = [card.title for card in document.cards] if isinstance(document, Deck) else []
        draft = draft_game("\n\n".join(map(plain, texts_of(document))), document.title, document.lang, titles)
    else:
        text = fix_text(read_text(path), game="none").text
        draft = draft_game(text, path.stem, detect_language(text).code, [])
    click.echo(draft.encode(), nl=False)
