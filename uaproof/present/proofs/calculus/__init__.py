"""Limits, derivatives, integrals and averages."""
