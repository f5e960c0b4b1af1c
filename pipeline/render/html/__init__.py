"""Themes, and the engine that lays them out."""
