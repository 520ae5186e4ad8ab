"""Claims about given networks that are too large to write out."""
