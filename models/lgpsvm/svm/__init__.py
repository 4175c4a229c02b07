"""The kernel SVM on PCA scores, and the swarm that tunes it."""
