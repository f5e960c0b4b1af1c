"""A translation beside its original: which card is which, and what differs between them."""
