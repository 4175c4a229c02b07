"""Fits and tunes a classifier on a set of training rows."""
