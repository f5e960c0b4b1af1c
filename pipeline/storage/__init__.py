"""The workspace, the cache, and the text files that people save."""
