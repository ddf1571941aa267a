"""Which file is which notebook, which cell is whose, and in what order they run."""
