"""Gathers what the templates show."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from lgpsvm.card import ModelCard
from lgpsvm.report import figures, matrices, reproduce, wording
from lgpsvm.report.curves import Curves, held_out_curves
from lgpsvm.report.downloads import downloads
from lgpsvm.report.symbols import COLOURS, OTHER, Symbol, class_symbols
from lgpsvm.report.verdict import reach_verdict


def render_report(model: ModelCard) -> str:
    """The whole report: no script, and nothing to fetch. Safe to call from several threads."""
    result, overview = model.result, model.overview
    assert overview
    symbols = class_symbols(model.dataset.classes)
    curves = held_out_curves(model.classes, result.predictions)
    many_classes = len(model.classes) > matrices.MOST_NAMED_CLASSES
    confusion = result.confusion_matrix
    sample_symbols = [symbols[label] for label in overview.labels]
    verdict = reach_verdict(
        model.dataset,
        result,
        kernel=model.options.kernel,
        grouped=model.grouped,
        calibration_error=curves.calibration.error if curves else 0,
    )

    template = _templates().get_template("report.html")
    return template.render(
        model=model,
        result=result,
        grouped=model.grouped,
        verdict=verdict,
        symbols=symbols,
        other=OTHER,
        label_of=dict(zip(overview.samples, overview.labels, strict=True)),
        many_classes=many_classes,
        confusions=matrices.confusions(confusion) if confusion and many_classes else None,
        curves=curves,
        curve_figures=_curve_figures(curves, symbols) if curves else None,
        samples_figure=figures.samples(overview.scores, overview.explained, sample_symbols),
        heat=matrices.heat_map(overview, model.classes) if overview.genes else None,
        z_limit=matrices.Z_LIMIT,
        convergence_figure=figures.convergence(result.search.fitness),
        command=reproduce.shell_command(model.source, model.options),
        python_call=reproduce.python_call(model.options),
        downloads=downloads(model.classes, result),
    )


def _curve_figures(curves: Curves, symbols: dict[str, Symbol]) -> dict[str, str]:
    drawn = {
        "calibration": figures.calibration(curves.calibration),
        "call_rate": figures.call_rate(curves.call_rate),
    }
    if len(symbols) > len(COLOURS):
        return drawn | {"mean_roc": figures.mean_roc(curves.roc)}
    return drawn | {"class_rocs": figures.class_rocs(curves.roc, symbols)}


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("lgpsvm.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        percent=wording.percent,
        points=wording.points,
        decimal=wording.decimal,
        counted=wording.count,
    )
    return environment
