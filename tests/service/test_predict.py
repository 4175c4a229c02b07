import codecs
import json
from functools import partial

import pytest
from tests.servers import is_gone, wait_until
from tests.service.checks import detail, rows
from tests.service.cohort import cohort

import lgpsvm

JSON = {"Content-Type": "application/json"}
NEW = cohort(6, seed=1)


def calls(answer):
    assert answer.status_code == 200, answer.text
    return answer.json()["predictions"]


def post_json(http, text, *, streamed, path="/predict"):
    """A body of unknown length takes the route for large bodies, however small it is."""
    content = text if isinstance(text, bytes) else text.encode()
    return http.post(path, content=iter([content]) if streamed else content, headers=JSON)


@pytest.fixture(scope="module")
def expected(http, model):
    return calls(http.post("/predict", files=NEW.files(labelled=False), data={"model": model}))


def test_calls_come_in_the_order_sent(expected):
    assert [(call["sample"], call["label"]) for call in expected] == list(
        zip(NEW.ids, NEW.labels, strict=True)
    )


@pytest.mark.parametrize("streamed", [False, True])
def test_every_json_form_gives_the_file_s_answer(http, model, expected, streamed):
    named = NEW.json(model=model)
    in_model_order = {"samples": named["samples"], "model": model}
    by_gene = [
        sample | {"values": dict(zip(NEW.genes[::-1], sample["values"][::-1], strict=True))}
        for sample in named["samples"]
    ]
    by_gene[0]["values"]["chr1:100"] = 1  # A colon is no sign of a repeated key.
    for body in (named, in_model_order, {"samples": by_gene, "model": model}):
        assert calls(post_json(http, json.dumps(body), streamed=streamed)) == expected
    with_mark = codecs.BOM_UTF8 + json.dumps(named).encode()
    assert calls(post_json(http, with_mark, streamed=streamed)) == expected


def test_a_sample_gets_the_same_call_alone_and_in_a_large_batch(http, model):
    body = cohort(1500, seed=2).json(model=model)
    alone = calls(http.post("/predict", json=body | {"samples": body["samples"][-1:]}))
    assert calls(http.post("/predict", json=body))[-1:] == alone


def test_csv_is_given_on_request(http, model, expected):
    for request in ({"json": NEW.json()}, {"files": NEW.files()}):
        answer = http.post(f"/predict?model={model}", headers={"Accept": "text/csv"}, **request)
        assert answer.headers["content-type"] == "text/csv; charset=utf-8"
        assert answer.text.startswith("sample,label,")
        assert [row["label"] for row in rows(answer.text)] == [call["label"] for call in expected]


def test_missing_values_are_noted(http, model):
    body = NEW.json(model=model)
    body["samples"][0]["values"][0] = None
    assert "missing" in " ".join(http.post("/predict", json=body).json()["notes"])


def test_min_probability_withholds(http, model):
    for call in calls(http.post("/predict?min_probability=1", json=NEW.json(model=model))):
        assert call["label"] is None
        assert call["reasons"]


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("{", "not valid JSON"),
        ("[1]", "object"),
        (b'{"samples": [{"id": "\xff", "values": []}]}', "not valid JSON"),
        ('{"samples": [{"values": ' + "[" * 100_000, "not valid JSON"),
        ("{}", "samples"),
        ('{"samples": []}', "samples"),
        ('{"samples": [[1, 2]]}', "samples"),
        ('{"samples": [{"values": [1, NaN]}]}', "null for a missing value"),
        ('{"samples": [{"values": [1, 1e999]}]}', "samples[0].values[1]"),
        ('{"samples": [{"values": [1, true]}]}', "samples[0].values[1]"),
        ('{"samples": [{"values": [1, [2]]}]}', "samples[0].values[1]"),
        ('{"samples": [{"values": {"TP53": "high"}}]}', "samples[0].values['TP53']"),
        (json.dumps({"samples": [{"values": ["secret"] * 50_000}]}), "samples[0].values[0]"),
        ('{"samples": [{"values": [1], "lable": "a"}]}', "lable"),
        ('{"samples": [{"values": [1]}], "genes": "TP53"}', "genes"),
        ('{"samples": [{"values": [1]}], "modle": "a"}', "Unknown option 'modle'"),
        ('{"samples": [{"values": [1]}], "min_probability": 2}', "min_probability"),
        ('{"samples": [{"values": [1]}], "orientation": "genes_in_rows"}', "is for files"),
        ('{"samples": [{"values": [1]}], "model": "another"}', "two different values"),
        ('{"samples": [{"values": [1, 2]}]}', "60"),
        ('{"samples": [{"values": {"GENE1": 1, "GENE1": 2}}]}', "[0].values: the key 'GENE1'"),
        ('{"samples": [{"values": [1], "id": "a", "id": "b"}]}', "samples[0]: the key 'id'"),
        ('{"samples": [{"values": [1]}], "samples": [{"values": [2]}]}', "the key 'samples'"),
        ('{"samples": [{"values": [1]}], "model": "a", "mode\\u006c": "b"}', "is repeated"),
        ('{"samples": [{"values": {"ENSG00000141510": 1}}]}', "ENSG00000141510"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_bad_json_names_the_place(http, model, body, words, streamed):
    message = detail(post_json(http, body, streamed=streamed, path=f"/predict?model={model}"), 422)
    assert words in message
    assert "secret" not in message


def test_evaluate_scores_an_external_cohort(http, model):
    data = cohort(12, seed=3)
    data.labels[0] = "type1"
    for request in ({"json": data.json()}, {"files": data.files()}):
        evaluation = http.post(f"/models/{model}/evaluate", **request).json()
        assert evaluation["metrics"]["accuracy"]["value"] == pytest.approx(11 / 12)
    unlabelled = http.post(f"/models/{model}/evaluate", files=data.files(labelled=False))
    assert "label" in detail(unlabelled, 422)


def test_inspect_describes_the_data(http):
    for request in ({"json": NEW.json()}, {"files": NEW.files()}):
        seen = http.post("/inspect", **request).json()
        assert (seen["samples"], seen["genes"], seen["label_column"]) == (6, 60, "label")
        assert seen["classes"] == {"type0": 2, "type1": 2, "type2": 2}
    assert http.post("/inspect", files=NEW.files(labelled=False)).json()["classes"] == {}


def test_inspect_counts_unlabelled_samples_in_json_as_in_a_file(http):
    data = cohort(6)
    data.labels[0] = ""
    from_file = http.post("/inspect", files=data.files()).json()
    assert (from_file["samples"], from_file["unlabelled"]) == (5, 1)
    assert http.post("/inspect", json=data.json()).json() == from_file | {
        "format": "JSON",
        "cohorts": [],
    }


def test_labels_can_be_booleans(http):
    data = cohort(3)
    data.labels = [True, False, True]
    assert http.post("/inspect", json=data.json()).json()["classes"] == {"false": 1, "true": 2}


def test_a_model_s_detail_and_downloads_agree_with_its_job(http, job, model, expected, tmp_path):
    seen = http.get(f"/models/{model}").json()
    assert (seen["name"], seen["genes"], seen["result"]) == (
        "three types",
        NEW.genes,
        job["result"],
    )
    assert seen["metrics"] == job["result"]["metrics"]
    held_out = rows(http.get(f"/models/{model}/predictions.csv").text)
    assert {row["sample"] for row in held_out} == set(cohort().ids)
    driving = {gene["gene"] for genes in job["result"]["driving_genes"].values() for gene in genes}
    assert {row["gene"] for row in rows(http.get(f"/models/{model}/genes.csv").text)} == driving

    (tmp_path / "model.joblib").write_bytes(http.get(f"/models/{model}/bundle").content)
    (tmp_path / "new.csv").write_bytes(NEW.csv())
    loaded = lgpsvm.load_model(tmp_path / "model.joblib")
    in_python = loaded.predict(lgpsvm.read_dataset(tmp_path / "new.csv"))
    assert [call.model_dump() for call in in_python] == expected


def test_the_report_may_run_no_script(http, model):
    answer = http.get(f"/models/{model}/report")
    assert "three types" in answer.text
    assert answer.headers["content-type"] == "text/html; charset=utf-8"
    assert answer.headers["content-security-policy"].startswith("default-src 'none'")


def test_readers_that_die_are_replaced(server, http, model, expected):
    for process in server.forks("lgpsvm_service.reader_tasks"):
        process.kill()
        wait_until(partial(is_gone, process), "the process to end")
    assert calls(http.post("/predict", files=NEW.files(), data={"model": model})) == expected
