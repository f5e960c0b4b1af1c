"""What differs between two editions of a document."""
