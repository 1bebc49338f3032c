"""From folders to files, and from bytes to the working picture."""
