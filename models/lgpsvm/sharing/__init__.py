"""The form of a model that holds no sample: how it is made, and what is kept out of it."""
