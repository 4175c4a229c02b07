"""Records to put in a store without training anything."""

from lgpsvm.options import TrainOptions
from lgpsvm.results.data import DatasetSummary
from lgpsvm.results.estimates import Metrics, TrainingResult
from lgpsvm.results.fit import Search
from lgpsvm.results.record import Estimate
from lgpsvm_worker.store.tables import new_id
from lgpsvm_worker.summaries import ModelFacts

SUMMARY = DatasetSummary(samples=4, genes=2, classes={"a": 2, "b\x00": 2}, notes=[])
RESULT = TrainingResult(
    folds=0, duplicates=[], driving_genes={}, search=Search(particles=1, fitness=[], parameters={})
)
GENES = [f"g{number}" for number in range(100)]


def scoring(value, margin=0.06):
    estimate = Estimate(value=value, low=value - margin, high=value + margin)
    return Metrics(**dict.fromkeys(Metrics.model_fields, estimate))


def facts(**changes):
    usual = {
        "identity": new_id()[:12],
        "classes": ["ER+", "ER-"],
        "genes": GENES,
        "options": TrainOptions(),
        "dataset": SUMMARY,
        "source": {"data": "cohort.csv", "label_column": "ER"},
        "adaptation": None,
        "is_shareable": False,
        "metrics": scoring(0.9),
        "claim": "better_than_chance",
        "headline": "Expect 84% to 96%.",
    }
    return ModelFacts(**usual | changes)


FACTS = facts()


def add_job(store, **options):
    job_id = new_id()
    store.files.upload(job_id).write_bytes(b"an upload")
    return store.jobs.add(job_id, TrainOptions(**options), SUMMARY)


def add_model(store, name=None, **changes):
    model_id = new_id()
    with store.files.workspace(model_id) as workspace:
        draft = workspace / "model.joblib"
        draft.write_bytes(b"a bundle")
        return store.models.add(model_id, draft, facts(**changes), origin="imported", name=name)
