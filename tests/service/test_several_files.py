"""Cohorts that come as several files, through HTTP and the command line."""

import json
import shutil
from pathlib import Path

import pytest
from tests.service.checks import detail, ok, rows
from tests.service.cohort import QUICK, cohort, salmon_files


def labels_file(data):
    return ("sample,label\n" + "".join(map("{},{}\n".format, data.ids, data.labels))).encode()


def without_model(text):
    """The identity covers the order of the training samples, which a folder does not keep."""
    return {row["sample"]: row | {"model": None} for row in rows(text)}


def test_100_salmon_folders_train_and_predict_as_their_matrix_does(run, server, http):
    data = cohort(100)
    data.ids = [f"patient-{number:03}" for number in range(100)]
    Path("matrix.csv").write_bytes(data.csv())
    Path("labels.csv").write_bytes(labels_file(data))
    files = salmon_files(data)
    for name, content in files.items():
        Path("quants", name).parent.mkdir(parents=True)
        Path("quants", name).write_bytes(content)
    archive = Path(shutil.make_archive("quants", "zip", ".", "quants"))

    run("train matrix.csv -o matrix.joblib --validation none")
    expected = without_model(run("predict matrix.joblib matrix.csv").out)
    assert list(expected) == data.ids
    for given in ("quants.zip", "quants", " ".join(f"quants/{name}" for name in files)):
        run(f"train {given} --labels labels.csv -o m.joblib --validation none")
        assert without_model(run(f"predict m.joblib {given}").out) == expected

    for parts in ([("quants.zip", archive.read_bytes())], files.items()):
        sent = [("data", part) for part in parts]
        labels = ("labels", ("labels.csv", labels_file(data)))
        job = ok(http.post("/train?validation=none", files=[*sent, labels]), 202).json()
        path = f"/predict?model={server.finish(job)['model_id']}"
        answer = ok(http.post(path, files=sent, headers={"Accept": "text/csv"}))
        assert without_model(answer.text) == expected


def test_more_files_than_a_process_may_hold_open(http):
    sent = [("data", part) for part in salmon_files(cohort(1100, 12)).items()]
    assert ok(http.post("/inspect", files=sent)).json()["samples"] == 1100


def test_each_cohort_has_its_labels_and_is_a_batch(run, server, http):
    sent = []
    for name, data in {"north": cohort(), "south": cohort(seed=1)}.items():
        files = {"data": data.csv(labelled=False), "labels": labels_file(data)}
        for (field, content), path in zip(
            files.items(), (f"{name}.csv", f"{name}.txt"), strict=True
        ):
            Path(path).write_bytes(content)
            sent.append((field, (path, content)))
    seen = ok(http.post("/inspect", files=sent)).json()
    assert (seen["samples"], seen["unlabelled"]) == (60, 0)
    line = "inspect north.csv --labels north.txt south.csv --labels south.txt"
    assert json.loads(run(line).out) == seen
    job = server.finish(http.post("/train", files=sent, data={"particles": 2}).json())
    assert len(job["result"]["batches"]["rows"]) == 2


def test_a_gene_map_translates_probes(run, http, model, bundle):
    data = cohort(6, seed=1)
    probes = [f"{number}_at" for number in range(len(data.genes))]
    table = "probe,symbol\n" + "".join(map("{},{}\n".format, probes, data.genes))
    data.genes = probes
    for name, content in {"m.joblib": bundle, "probes.csv": data.csv()}.items():
        Path(name).write_bytes(content)
    Path("map.csv").write_text(table)
    expected = run("predict m.joblib new.csv").out
    assert run("predict m.joblib probes.csv --gene-map map.csv").out == expected
    files = [*data.files().items(), ("gene_map", ("map.csv", table))]
    path = f"/predict?model={model}"
    assert http.post(path, files=files, headers={"Accept": "text/csv"}).text == expected
    assert "Send one" in detail(http.post(path, files=[*files, files[1]]), 422)


@pytest.mark.parametrize(
    "given",
    [{"rename_classes": '"type0=a, b",type1=c'}, {"rename_classes": ['"type0=a, b"', "type1=c"]}],
)
def test_a_list_option_is_one_line_or_repeated(http, given):
    seen = ok(http.post("/inspect", files=cohort().files(), data=given)).json()
    assert seen["classes"] == {"a, b": 10, "c": 10, "type2": 10}


@pytest.mark.parametrize(
    "given",
    [{"measure": "Ct"}, {"group_column": "None"}, {"label_column": "none"}, {"drop_columns": []}],
)
def test_json_takes_an_option_as_a_form_spells_it(http, given):
    as_json = ok(http.post("/inspect", json=cohort().json(**given))).json()
    as_file = ok(http.post("/inspect", files=cohort().files(), data=given)).json()
    assert [as_json[key] for key in ("classes", "measure")] == [
        as_file[key] for key in ("classes", "measure")
    ]


def test_json_takes_batches_and_list_options(server, http):
    body = cohort(60).json(drop_classes=["type2"], **QUICK | {"validation": "nested"})
    for number, sample in enumerate(body["samples"]):
        sample["batch"] = f"site{number % 2}"
    job = server.finish(ok(http.post("/train", json=body), 202).json())
    assert job["dataset"]["classes"] == {"type0": 20, "type1": 20}
    assert set(job["result"]["batches"]["rows"]) == {"site0", "site1"}
