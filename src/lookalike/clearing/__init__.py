"""Which files may go, and moving them away and back."""
