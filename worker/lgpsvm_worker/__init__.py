"""Keeps jobs and models, and runs each accepted job to exactly one end."""
