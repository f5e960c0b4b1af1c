"""The page's addresses, one module to each of its jobs."""
