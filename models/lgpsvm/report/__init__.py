"""One self-contained HTML file that says how good a model is and how it was made."""
