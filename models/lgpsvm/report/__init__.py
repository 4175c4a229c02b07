"""Self-contained HTML pages: on a model (page), on its calls, and on an external cohort."""
