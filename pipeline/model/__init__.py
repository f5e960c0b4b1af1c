"""The typed records that pass between stages."""
