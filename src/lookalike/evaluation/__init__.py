"""Score methods against labeled pictures, ranking through the same code as a search."""
