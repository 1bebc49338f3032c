"""Edited copies, duplicates, and clearing them safely."""
