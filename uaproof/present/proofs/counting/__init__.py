"""The arguments for numbers of cells, pieces and labellings. Their callers register the rules."""
