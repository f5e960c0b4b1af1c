"""The correct stage: words in; right words, a log of changes and doubts out. Needs no image library."""

from pipeline.correct.texts import Corrected, correct_reading, correct_text, typeset_text

__all__ = ["Corrected", "correct_reading", "correct_text", "typeset_text"]
