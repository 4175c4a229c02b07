"""From a new sample to a call, or to the reason why it gets none."""
