"""What is wrong with a data set, and how to split it without leaks."""
