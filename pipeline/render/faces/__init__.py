"""Fits text to cards and sheets."""
