"""What happens to the values before the SVM: normalising, weighting genes and PCA."""
