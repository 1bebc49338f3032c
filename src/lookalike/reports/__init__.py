"""Results as files: contact sheets, exports and HTML pages."""
