"""A default job over HTTP, nested validation included, beside one GridSearchCV.

The peer starts from arrays in memory and has the same cores, with its workers already running. It
caches the scaler and PCA on the cohorts where a short trial shows that this is faster.
"""

import tempfile
import warnings
from functools import partial
from statistics import geometric_mean, median

import numpy as np
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from benchmarks import cohorts
from benchmarks.serving_tools import print_header, print_row, seconds, time_job, warm_service

COSTS, GAMMAS = 2.0 ** np.arange(-5, 16, 2), 2.0 ** np.arange(-15, 4, 2)


def grid_search(values, classes, cached, gammas=GAMMAS):
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        steps = make_pipeline(MinMaxScaler(), PCA(0.95), SVC(), memory=folder if cached else None)
        grid = {"svc__C": COSTS, "svc__gamma": gammas}
        GridSearchCV(steps, grid, cv=5, n_jobs=-1).fit(values, classes)


def time_peer(name):
    search = partial(grid_search, *cohorts.load(name))
    cached = min((False, True), key=lambda cached: seconds(partial(search, cached, GAMMAS[:1])))
    return seconds(partial(search, cached)), cached


def main():
    cohorts.parser(__doc__).parse_args()
    names = cohorts.panel()
    with warm_service() as server:
        ours = [median(time_job(server, cohorts.path(name)) for _ in range(3)) for name in names]
    grid_search(*cohorts.load(names[0]), False, GAMMAS[:1])
    print_header("Cohort", "Default job (s)", "GridSearchCV (s)", "Speed-up")
    ratios = []
    for name, own in zip(names, ours, strict=True):
        theirs, cached = time_peer(name)
        ratios.append(theirs / own)
        print_row(name, f"{own:.2f}", f"{theirs:.1f}{', cached' * cached}", f"{ratios[-1]:.1f}x")
    print(f"\nGeometric mean {geometric_mean(ratios):.1f}x, least {min(ratios):.1f}x")


if __name__ == "__main__":
    main()
