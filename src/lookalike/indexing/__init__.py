"""Find what changed on disk, and describe it on any executor."""
