"""Gene ids: which name in a file means which gene of a model."""
