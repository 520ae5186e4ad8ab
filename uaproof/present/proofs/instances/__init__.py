"""A claim with `for`: one argument for all its instances, or the instance that fails."""
