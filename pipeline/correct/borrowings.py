"""Names and phrases that a text keeps in another language, and that are no misspelt words of its own."""

import re
from collections.abc import Iterator

from pipeline.language.lexicon import Lexicon, load_lexicon
from pipeline.text.search import Span

# Words with only a space, a line end or a hyphen between them.
_RUN = re.compile(r"[^\W\d_]+(?:(?:[ \n-]|['’]s )[^\W\d_]+)+")
_WORD = re.compile(r"(?<!['’])\b[^\W\d_]+")


def borrowed(text: str, lexicon: Lexicon) -> Iterator[Span]:
    """Each grows from a word that only the other language has, over capitalised words and others of its kind."""
    if not lexicon.language.borrows_from:
        return
    theirs = load_lexicon(lexicon.language.borrows_from)
    markers = lexicon.language.borrowed_words

    def is_only_theirs(word: str) -> bool:
        is_ours = lexicon.is_word(word) or bool(lexicon.listed_spellings(word))
        return word.lower() in markers or (len(word) > 2 and not is_ours and theirs.in_dictionary(word.lower()))

    def belongs(word: str) -> bool:
        return word.isascii() and (is_only_theirs(word) or (word[0].isupper() and theirs.in_dictionary(word)))

    for run in _RUN.finditer(text):
        words = list(_WORD.finditer(text, *run.span()))
        for index, word in enumerate(words[:-1]):
            this, following = word[0], words[index + 1][0]
            opens_a_phrase = this.lower() in markers and (following[0].isupper() or is_only_theirs(following))
            is_a_name = this.istitle() and following.istitle() and any(map(is_only_theirs, (this, following)))
            if opens_a_phrase or (is_a_name and belongs(this) and belongs(following)):
                first, last = index, index + 1
                while first > 0 and belongs(words[first - 1][0]):
                    first -= 1
                while last + 1 < len(words) and belongs(words[last + 1][0]):
                    last += 1
                yield words[first].start(), words[last].end()
