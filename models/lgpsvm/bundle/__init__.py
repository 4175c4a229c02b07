"""The model file: how it is laid out, what it may hold, and how older ones are brought up."""
