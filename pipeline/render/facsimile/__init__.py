"""The original theme: prints the scanned card itself, and repaints only what changed."""
