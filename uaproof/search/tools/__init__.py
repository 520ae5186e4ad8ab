"""What several methods share: solvers, samplers, roundings, and the parts of their answers."""
