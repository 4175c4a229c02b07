"""Brings the document of an older format up to the present one, a step at a time.

A step is frozen once it is released: it works on plain data, and uses none of the model's code.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

Document = dict[str, Any]

_NORMALISATIONS_1 = {
    "ranks": "each sample's values were replaced by Gumbel scores of their ranks",
    "depth_log": "each sample was scaled to a common depth and log-transformed (asinh)",
    "log": "values were log-transformed (asinh)",
    "none": "values were used as given",
}


def _from_1(old: Document) -> Document:
    """The SVM carries over as it is. Format 1 measured no held-out samples, so its checks get the
    widest range seen in public cohorts: a 95th percentile of novelty at 1.7. It has no variances
    either, so its class means call nothing.
    """
    pipeline, screen, novelty = old["pipeline"], old["screen"], old["novelty"]
    profiles, influence = screen["reference"]["profiles"], screen["reference"]["influence"]
    (n_classes, n_components), n_genes = novelty["centres"].shape, len(influence)
    if not n_classes == len(profiles) - 1 == len(pipeline["svm"]["starts"]) - 1:
        raise ValueError("the entries do not fit together")
    svm, least_likeness = pipeline["svm"], screen["least_likeness"]
    classifier = {
        "pipeline": {
            "normaliser": pipeline["normaliser"] | {"fills_gaps": True},
            "offsets": None,
            "projection": pipeline["projection"],
            "svm": svm | {"parameters": svm["parameters"] | {"marker_share": 0.0}},
            "calibration": pipeline["calibration"],
        },
        "novelty": {
            **novelty,
            "radius": novelty["usual"],
            "anchors": np.zeros((0, n_components)),
            "anchor_norms": np.zeros(0),
            "coefficients": np.zeros((n_classes, 0)),
        },
        "centroids": {
            "ranker": {"kind": "ranks", "profile": profiles[-1], "fills_gaps": True},
            "means": profiles[:-1],
            "within": np.ones(n_genes),
            "counts": np.ones(n_classes),
            "weights": np.zeros(n_genes),
            "factors": np.zeros((0, n_genes)),
            "noise": np.zeros(len(svm["biases"])),
            "bias": 1.0,
            "doubt": 1.0,
            "profile_variance": 0.0,
        },
        "familiarity": {
            "means": np.array([1.0, 0, 0, 0, 0]),
            "scales": np.array([1.0, 0, 0, 0, 0]),
            "spread": (1.7 - 1) / 1.645,
            "least_likeness": -2.0 if least_likeness is None else least_likeness,
            "unevenness": None,
            "shows_direction": False,
            "levels": None,
        },
        "influence": influence[None],
        "usual_coverage": max(float(screen["usual"][1, 0]), 0.01),
    }
    same = ("genes", "classes", "options", "dataset", "source", "grouped", "checksum", "versions")
    return {name: old[name] for name in (*same, "result", "overview", "fingerprints")} | {
        **dict.fromkeys(["measure", "gene_weights", "adaptation", "ranges"]),
        "signatures": [],
        "normalisation": _NORMALISATIONS_1[pipeline["normaliser"]["kind"]],
        "symbols": {},
        "shared_form": None,
        "is_shareable": False,
        "classifier": classifier,
    }


_STEPS: list[Callable[[Document], Document]] = [_from_1]
FORMAT_VERSION = len(_STEPS) + 1


def migrate(document: Document, version: int) -> Document:
    for step in _STEPS[version - 1 :]:
        document = step(document)
    return document
