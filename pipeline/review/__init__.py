"""The report that every build writes, and the local review page."""
