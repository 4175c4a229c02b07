"""Format 2, entry by entry. A change here, or to what prediction does with an entry, needs a new
format version and a step in `migrations.py`.

Users upload bundles, and the compiled code checks no index, so every entry is checked on loading.
"""

import math
from collections.abc import Collection, Sequence, Sized
from typing import Annotated, Any

from pydantic import Field

from lgpsvm.bundle.entries import Apart, Array, Each, Group, OrNone, Value
from lgpsvm.card import Overview
from lgpsvm.options import Kernel, TrainOptions
from lgpsvm.predict.calibration import Calibration
from lgpsvm.predict.centroids import Centroids
from lgpsvm.predict.classifier import Classifier
from lgpsvm.predict.explain import ClassRanges
from lgpsvm.predict.familiarity import Familiarity
from lgpsvm.predict.novelty import Novelty
from lgpsvm.predict.pipeline import Pipeline
from lgpsvm.preprocess.normalise import Kind, Normaliser
from lgpsvm.preprocess.pca import Projection
from lgpsvm.results.data import DatasetSummary
from lgpsvm.results.estimates import TrainingResult
from lgpsvm.results.fit import Adaptation
from lgpsvm.sharing.form import SharedForm
from lgpsvm.svm.machine import Svm
from lgpsvm.svm.space import Parameters
from lgpsvm.validation.recognition import Signatures

_F4, _F8, _I8 = "<f4", "<f8", "<i8"
_RAW, _RANK, _SCORE = 1e31, 1e4, 1e9  # bounds on a value as read, a rank score and a PCA score


def _number(least: float, most: float) -> Value:
    return Value(Annotated[float, Field(ge=least, le=most)])


_NORMALISER = Group(
    Normaliser, kind=Value(Kind), profile=Array(_F8, "genes", _RAW), fills_gaps=Value(bool)
)

_PIPELINE = Group(
    Pipeline,
    normaliser=_NORMALISER,
    offsets=OrNone(Array(_F4, "batches genes", 1e17)),
    projection=Group(
        Projection,
        centre=Array(_F8, "genes", _RAW),
        scale=Array(_F8, "genes", 1e150, signed=False),
        loadings=Array(_F4, "components genes", 1e3),
        shares=Array(_F8, "genes", _SCORE, signed=False),
    ),
    svm=Group(
        Svm,
        parameters=Group(
            Parameters,
            kernel=Value(Kernel),
            **dict.fromkeys(["C", "beta1", "beta2", "beta3", "gamma"], _number(0, 1e6)),
            eta=_number(0, 1e3),
            delta=_number(0, 1e3),
            degree=Value(int),
            marker_share=_number(0, 1),
        ),
        support=Array(_F8, "vectors components", _SCORE),
        starts=Array(_I8, "borders", 1e9, signed=False),
        coefficients=Array(_F8, "rivals vectors", 1e12),
        biases=Array(_F8, "pairs", 1e100),
    ),
    calibration=OrNone(
        Group(Calibration, offsets=Array(_F8, "pairs", 1e100), slope=_number(0, 1e3))
    ),
)

_CLASSIFIER = Group(
    Classifier,
    pipeline=OrNone(_PIPELINE),
    novelty=OrNone(
        Group(
            Novelty,
            centres=Array(_F8, "classes components", _SCORE),
            usual=_number(1e-6, _SCORE),
            radius=_number(1e-6, _SCORE),
            anchors=Array(_F8, "anchors components", _SCORE),
            anchor_norms=Array(_F8, "anchors", _SCORE**2, signed=False),
            coefficients=Array(_F8, "classes anchors", _SCORE),
        )
    ),
    centroids=Group(
        Centroids,
        ranker=_NORMALISER,
        means=Array(_F4, "classes genes", _RANK),
        within=Array(_F4, "genes", _RANK, signed=False),
        counts=Array(_F8, "classes", 1e9, signed=False),
        weights=Array(_F4, "genes", _RANK, signed=False),
        factors=Array(_F4, "factors genes", 1e2),
        noise=Array(_F8, "pairs", _SCORE, signed=False),
        bias=_number(0, _SCORE),
        doubt=_number(0, 1),
        profile_variance=_number(0, 100),
    ),
    familiarity=Group(
        Familiarity,
        means=Array(_F8, "signs", _SCORE),
        scales=Array(_F8, "signs", _SCORE, signed=False),
        spread=_number(1e-6, _SCORE),
        least_likeness=_number(-_SCORE, _SCORE),
        unevenness=OrNone(_number(-_SCORE, _SCORE)),
        shows_direction=Value(bool),
        levels=OrNone(Array(_F8, "ends", _RAW)),
    ),
    influence=Array(_F4, "influences genes", 1.01, signed=False),
    usual_coverage=_number(0.01, 1),
)

# What a model and its shareable form each have their own of.
_FORM = Group(
    SharedForm,
    classifier=_CLASSIFIER,
    gene_weights=OrNone(Array(_F4, "classes genes", 1.01)),
    result=Value(TrainingResult),
    genes=Value(list[str], "genes"),
    ranges=OrNone(
        Group(
            ClassRanges,
            means=Array(_F4, "classes genes", _RAW),
            within=Array(_F4, "genes", 1e38, signed=False),
        )
    ),
)

_MODEL = Group(
    dict,
    **_FORM.entries,
    classes=Value(list[str], "classes"),
    options=Value(TrainOptions),
    dataset=Value(DatasetSummary),
    source=Value(dict[str, str]),
    grouped=Value(bool),
    checksum=Value(str),
    versions=Value(dict[str, str]),
    normalisation=Value(str),
    overview=OrNone(
        Group(
            Overview,
            samples=Value(list[str], "samples"),
            labels=Value(list[str], "samples"),
            scores=Array(_F8, "samples axes", _SCORE),
            explained=Array(_F8, "axes", _SCORE, signed=False),
            genes=Value(list[str], "shown"),
            heat=Array(_F4, "shown samples", 1e38),
        )
    ),
    symbols=Value(dict[str, str]),
    measure=OrNone(Value(str)),
    adaptation=OrNone(Value(Adaptation)),
    is_shareable=Value(bool),
    signatures=Each(
        Group(
            Signatures,
            genes=Value(list[str], "marks"),
            values=Array(_F4, "known marks", _RAW, gaps=True),
        )
    ),
    fingerprints=Value(list[str]),
    shared_form=OrNone(Apart(_FORM, ("classes", "pairs", "rivals", "borders", "signs", "ends"))),
)


def to_document(model: object) -> dict[str, Any]:
    """Plain data and arrays."""
    document: dict[str, Any] = _MODEL.store(model)
    return document


def from_document(document: dict[str, Any]) -> dict[str, Any]:
    """A model's fields. Raises a ValueError or a TypeError unless they all fit together."""
    count = len(document["classes"])
    sizes = {"pairs": math.comb(count, 2), "rivals": count - 1, "borders": count + 1}
    sizes |= {"signs": 5, "axes": 2, "ends": 2}
    fields: dict[str, Any] = _MODEL.load(document, sizes)
    classes, overview = set(fields["classes"]), fields["overview"]
    forms = [fields, vars(fields["shared_form"])] if fields["shared_form"] else [fields]
    if not (
        len(classes) == count > 1
        and fields["dataset"].classes.keys() == classes
        and fields["dataset"].samples > 0
        and (overview is None or classes.issuperset(overview.labels))
        and all(
            _is_whole(form["classifier"]) and _agrees(form["result"], classes) for form in forms
        )
    ):
        raise ValueError("the entries do not fit together")
    return fields


def _is_whole(classifier: Classifier) -> bool:
    centroids = classifier.centroids
    return (
        (classifier.pipeline is None) == (classifier.novelty is None)
        and len(centroids.factors) <= 100
        and centroids.ranker.kind == "ranks"
        and centroids.bias + float(centroids.noise.min()) > 1e-6
    )


def _agrees(result: TrainingResult, classes: set[str]) -> bool:
    """Whatever the report looks a class up in has just the model's, and lists that it draws side
    by side are equally long.
    """
    calls, confusion = result.predictions + result.possible_label_errors, result.confusion_matrix
    complete: list[Collection[str]] = [result.per_class or classes]
    complete += [each.probabilities or each.scores or classes for each in calls]
    named = {name for each in calls for name in (each.true_class, each.top_class)}
    side_by_side: list[Sequence[Sized]] = []
    if confusion:
        complete.append(confusion.classes)
        side_by_side.append([classes, confusion.classes, confusion.counts, *confusion.counts])
    if curve := result.calibration:
        side_by_side.append([curve.stated, curve.observed, curve.share])
    return (
        classes.issuperset([*named, *result.driving_genes])
        and all(set(each) == classes for each in complete)
        and all(len(set(map(len, lists))) == 1 for lists in side_by_side)
    )
