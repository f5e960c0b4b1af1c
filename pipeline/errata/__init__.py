"""The errata stage: replays a document's corrections, fixes first and then dated errata."""
