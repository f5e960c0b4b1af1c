"""What users do with a built document: edit its corrections, compare it, print it, and print an event."""
