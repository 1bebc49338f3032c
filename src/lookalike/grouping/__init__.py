"""Which files are related: candidates from the index, their verdicts, and the families that those make."""
