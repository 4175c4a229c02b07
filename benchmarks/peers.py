"""Six pipelines that people build by hand, each at a fair, tuned setting.

All get a log transform where the values need one, genes that are centred and share one scale
(standardising each gene does worse), and balanced class weights or equal priors.
All but the forest search their parameters on five inner folds.
"""

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectKBest, VarianceThreshold
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC

L2 = "L2 logistic"


class OneScale(TransformerMixin, BaseEstimator):
    def fit(self, values, classes=None):
        self.mean_ = np.nanmean(values, axis=0)
        self.spread_ = np.nanstd(values - self.mean_)
        return self

    def transform(self, values):
        return np.nan_to_num((values - self.mean_) / self.spread_)


def searched(estimator, grid):
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    return GridSearchCV(estimator, grid, scoring="balanced_accuracy", cv=folds)


def rotated(estimator):
    """A full PCA only rotates the samples, which changes nothing for an L2 model but its speed."""
    return make_pipeline(PCA(svd_solver="full"), estimator)


def classifiers(genes):
    balanced = {"class_weight": "balanced"}
    lasso = LogisticRegression(l1_ratio=1, solver="liblinear", random_state=0, **balanced)
    top = [k for k in (20, 100, 500, 2000) if k < genes]
    return {
        "random forest": RandomForestClassifier(
            200, class_weight="balanced_subsample", random_state=0
        ),
        "shrunken centroids": searched(
            NearestCentroid(priors="uniform"), {"shrink_threshold": [None, 0.25, 0.5, 1, 1.5, 2, 3]}
        ),
        "linear SVM": rotated(
            searched(SVC(kernel="linear", **balanced), {"C": np.logspace(-5, 0, 6)})
        ),
        "L1 logistic": searched(OneVsRestClassifier(lasso), {"estimator__C": [0.1, 1, 10]}),
        "top-k + SVC": searched(
            make_pipeline(SelectKBest(), SVC(**balanced)),
            {"selectkbest__k": top, "svc__C": [0.5, 5, 50]},
        ),
        L2: rotated(
            searched(LogisticRegression(max_iter=500, **balanced), {"C": np.logspace(-4, 2, 7)})
        ),
    }


def log(values, value_scale):
    if "unlogged" in value_scale:
        return np.log2(values)
    if value_scale.startswith(("raw", "counts", "RSEM")):
        return np.log2(np.maximum(values, 0) + 1)
    return values


def peers(value_scale, genes):
    """The peers for a cohort. They are told its scale, which lgpsvm has to find for itself."""
    transform = FunctionTransformer(log, kw_args={"value_scale": value_scale})
    return {
        name: make_pipeline(transform, VarianceThreshold(), OneScale(), classifier)
        for name, classifier in classifiers(genes).items()
    }
