"""Finds lines of text, and reads them."""
