"""Rebuilds pipeline/language/fr.context.json from French text in Debian 12's packages.

    .venv/bin/pip install scikit-learn
    .venv/bin/python tools/train_context.py FOLDER

FOLDER receives about 400 MB of packages, which are unpacked there and not installed. The texts are
translations under the GPL (Wesnoth, Freeciv, Crawl, the Debian Handbook), CC BY-SA (Cataclysm), the
MPL (LibreOffice) and the GFDL (GIMP). The model keeps weights for words and word pairs, and no sentence.
"""

import gettext
import html
import json
import math
import random
import re
import subprocess
import sys
import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from pipeline.language import FOLDER
from pipeline.language.french import DIGIT, FINAL_ACCENT, Context
from pipeline.language.lexicon import load_lexicon
from pipeline.text.tokens import tokenize

CAMPAIGNS = [
    "data",
    "httt",
    "tsg",
    "trow",
    "utbs",
    "dm",
    "did",
    "ei",
    "nr",
    "sotbe",
    "low",
    "sof",
    "thot",
    "l",
    "dw",
    "sota",
]
PACKAGES = [f"wesnoth-1.16-{name}" for name in CAMPAIGNS] + [
    *("freeciv-data", "crawl-common", "cataclysm-dda-data"),
    *("debian-handbook", "libreoffice-help-fr", "gimp-help-fr"),
]
# The other pairs are too rare in these texts.
TRAINED = ("a", "ou", "la", "des", "sur", "du")
Example = tuple[dict[str, float], bool]


def fetch(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(["apt-get", "download", *PACKAGES], cwd=folder, check=True)
    for package in folder.glob("*.deb"):
        subprocess.run(["dpkg-deb", "--extract", package, folder], check=True)


def passages(folder: Path) -> Iterator[str]:
    for path in sorted(folder.rglob("*")):
        if not path.is_file() or not {"fr", "fr-FR"} & set(path.parts):
            continue
        if path.suffix == ".mo":
            with path.open("rb") as file:
                yield from gettext.GNUTranslations(file)._catalog.values()  # type: ignore[attr-defined]
        elif path.suffix == ".html":
            yield from re.split(r"</(?:p|div|li|td|h\d)>", path.read_text("utf-8"))
        elif path.suffix == ".txt":
            yield from path.read_text("utf-8").split("\n\n")


def french_passages(folder: Path) -> list[str]:
    cleaned = (" ".join(html.unescape(re.sub(r"<[^>]*>", "", text)).split()) for text in passages(folder))
    # A placeholder in a game's message nearly always stands for a number.
    texts = {unicodedata.normalize("NFC", re.sub(r"%\d*\$?\d*d", "3", text)) for text in cleaned}
    return sorted(text for text in texts if len(text) > 15 and not re.search(r"\b(the|and|of|is)\b", text))


def examples(text: str, context: Context, pairs: list[tuple[str, str]]) -> Iterator[tuple[str, Example]]:
    tokens = tokenize(text)
    for index, token in enumerate(tokens):
        word = token.text.lower()
        # Many writers leave the accent off a capital, so a plain one proves nothing.
        if token.text == "A" or token.text.isupper() and len(word) > 1:  # noqa: RUF021
            continue
        for plain, accented in pairs:
            if word in (plain, accented):
                yield plain, (context.features(tokens, index), word == accented)
        stands_alone = text[token.start - 1 : token.start] == " " == text[token.end : token.end + 1]
        if stands_alone and re.fullmatch(r"à|[2-9]|[1-9]\d", word):
            yield DIGIT, (context.features(tokens, index), word == "à")
        plain = re.sub("é(s?)$", r"e\1", word)
        if context.with_final_accent(plain):
            yield FINAL_ACCENT, (context.features(tokens, index, plain), word != plain)


def fit(train: list[Example], held_out: list[Example]) -> tuple[dict[str, float], float]:
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform(features for features, _ in train)
    matrix.indices, matrix.indptr = matrix.indices.astype("int32"), matrix.indptr.astype("int32")
    model = LogisticRegression(l1_ratio=1, C=1.0, solver="liblinear", fit_intercept=False, random_state=0)
    model.fit(matrix, [label for _, label in train])
    named = zip(vectorizer.get_feature_names_out(), model.coef_[0] / math.log(10), strict=True)
    weights = {name: round(float(weight), 2) for name, weight in named if abs(weight) >= 0.03}
    wrong = sum((sum(weights.get(n, 0) * v for n, v in f.items()) > 0) != label for f, label in held_out)
    return weights, wrong / len(held_out)


def main(folder: Path) -> None:
    if not (folder / "usr").exists():
        fetch(folder)
    lexicon = load_lexicon("fr")
    context = Context(lexicon, {})
    pairs = [pair for pair in lexicon.language.accent_pairs if pair[0] in TRAINED]
    sets: dict[str, tuple[list[Example], list[Example]]] = defaultdict(lambda: ([], []))
    for text in french_passages(folder):
        is_held_out = zlib.crc32(text.encode()) % 20 == 0
        for question, example in examples(text, context, pairs):
            sets[question][is_held_out].append(example)
    model = {}
    for question, (train, held_out) in sorted(sets.items()):
        random.Random(0).shuffle(train)
        model[question], errors = fit(train, held_out)
        print(f"{question}: {len(train)} examples, {len(model[question])} weights, {errors:.1%} wrong held out")
    text = json.dumps(model, ensure_ascii=False, separators=(",", ":"), sort_keys=True)
    (FOLDER / "fr.context.json").write_text(text + "\n", "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
