"""Why no network of a family matches a target."""
