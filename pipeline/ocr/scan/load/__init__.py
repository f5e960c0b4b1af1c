"""Files into upright pages, with the text that a PDF carries."""
