"""Data in: files and JSON become a `Dataset`, and genes are matched by name."""
