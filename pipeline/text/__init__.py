"""Our markup, and the ways to compare and search words."""
