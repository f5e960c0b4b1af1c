"""Places finished faces on paper."""
