"""The pipeline from expression values to a class: normalise, PCA, SVM."""
