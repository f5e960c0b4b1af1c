"""Scans, photos and PDFs: reads their pages on all cores, and puts them together."""
