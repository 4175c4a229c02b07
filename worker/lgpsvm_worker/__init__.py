"""Running jobs: settings, the job and model store, and the workers."""
