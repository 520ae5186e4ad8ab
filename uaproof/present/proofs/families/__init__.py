"""Laws of every network, containment and density."""
