"""The structure stage: corrected regions in; a deck of cards, a sheet of tables or plain text out."""

from pipeline.structure.document import structure

__all__ = ["structure"]
