"""The kernels, the one-vs-one support vector machine and the swarm that tunes it."""
