"""Goals that signs, cases and the laws of functions settle."""
