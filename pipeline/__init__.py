"""Retirage's Python API. Only the names in __all__ are public; submodules may change in any release."""

from pipeline.api import build_document, compare_documents, export_document, fix_text, print_document, print_event
from pipeline.errors import RetirageError

__all__ = [
    "RetirageError",
    "build_document",
    "compare_documents",
    "export_document",
    "fix_text",
    "print_document",
    "print_event",
]
