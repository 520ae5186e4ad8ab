"""Claims about all sizes, parameters and functions: a failing instance, or one proof for all."""
