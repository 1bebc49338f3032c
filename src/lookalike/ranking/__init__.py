"""From a query to pictures in order: the scan, clusters, re-ranking and feedback."""
