"""How well a model does on samples it has not seen."""
