"""Text that another program read from a page of cards."""
