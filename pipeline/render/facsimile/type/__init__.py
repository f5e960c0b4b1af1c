"""Sets new words in the type of a deck: with its own letters, or else with the nearest open face."""
