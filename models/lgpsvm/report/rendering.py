"""Fills a template. Every page runs no script, fetches nothing, and names its model."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from lgpsvm.card import ModelCard
from lgpsvm.report import wording
from lgpsvm.report.marks import OTHER, Mark, class_marks


def render(template: str, model: ModelCard, **context: object) -> str:
    page = _templates().get_template(template)
    return page.render(model=model, marks=marks_of(model), other=OTHER, **context)


def marks_of(model: ModelCard) -> dict[str, Mark]:
    return class_marks({name: model.dataset.classes.get(name, 0) for name in model.classes})


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("lgpsvm.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(
        percent=wording.percent,
        probability=wording.probability,
        interval=wording.interval,
        points=wording.points,
        decimal=wording.decimal,
        measured=wording.measured,
        thousands=wording.thousands,
        counted=wording.count,
        shortened=wording.shortened,
        model_title=wording.model_title,
        files=wording.files,
    )
    return environment
