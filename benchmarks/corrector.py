"""Times `retirage fix` beside Hunspell's suggestions, start-up included, and on ten times the text.

    python -m benchmarks.corrector [OCR_TEXT]

The text, or generated sentences with their accents lost, is repeated up to 10,000 words.
"""

import random
import re
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.sheets import sentence
from pipeline.language.dictionaries import dictionary_file

# As `hunspell -a` does it: every word is checked, and every unknown one gets suggestions.
HUNSPELL = """import re, sys, hunspell
speller = hunspell.Hunspell(sys.argv[1], hunspell_data_dir=sys.argv[2])
for word in re.findall(r"[^\\W\\d]+(?:['’][^\\W\\d]+)?", sys.stdin.buffer.read().decode()):
    speller.spell(word) or speller.suggest(word)"""


def seconds(command: list[str], text: str) -> float:
    start = time.perf_counter()
    subprocess.run(command, input=text.encode(), capture_output=True, check=True)
    return time.perf_counter() - start


def main() -> None:
    rng = random.Random(0)
    generated = "\n\n".join(sentence(rng) for _ in range(300)).translate(str.maketrans("èêàûùÀÊ", "ééaiuAE"))
    text = Path(sys.argv[1]).read_text("utf-8") if sys.argv[1:] else generated
    text = "\n\n".join([text] * -(-10_000 // len(text.split())))
    fix = [str(Path(sys.executable).parent / "retirage"), "fix", "--game", "none"]
    french = dictionary_file("fr_FR")
    hunspell = [sys.executable, "-c", HUNSPELL, french.stem, str(french.parent)]
    ours, theirs = seconds(fix, text), seconds(hunspell, text)
    print(f"{len(text.split())} words: {ours:.1f} s, {ours / theirs:.2f} of Hunspell's {theirs:.1f} s")
    shapes = {"paragraphs": text + "\n\n", "one paragraph": re.sub(r"\n+", "\n", text + "\n")}
    shapes["one line"] = " ".join(text.replace("-\n", "").split()) + " "
    for shape, shaped in shapes.items():
        once, tenfold = seconds(fix, shaped), seconds(fix, shaped * 10)
        print(f"Ten times the text, as {shape}: {tenfold:.1f} s, {tenfold / once:.1f} times the time")


if __name__ == "__main__":
    main()
