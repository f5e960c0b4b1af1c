"""Where the cards and their backs are on a page."""
