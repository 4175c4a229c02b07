"""The forms that an answer takes, and that each says which model gave it."""

import numpy as np
import pytest
from tests.service.checks import detail, ok, rows
from tests.service.cohort import QUICK, cohort

import lgpsvm
from lgpsvm_service.http.accept import CSV, HTML, JSON, preferred_type

NEW = cohort(6, seed=1)


@pytest.mark.parametrize(
    ("accept", "expected"),
    [
        ("", JSON),
        ("*/*", JSON),
        ("image/png", JSON),
        ("TEXT/CSV; charset=utf-8", CSV),
        ("text/csv, application/json", CSV),
        ("application/json, text/csv", JSON),
        ("text/csv;q=0.1, application/json", JSON),
        ("application/json;q=0.5, text/csv;q=0.8", CSV),
        ("text/csv;q=0", JSON),
        ("text/csv;q=oops", JSON),
        ("*/*, text/csv", CSV),
        ("text/*, text/csv;q=0", HTML),
        ("application/json;q=0, */*", CSV),
    ],
)
def test_accept_follows_q_values(accept, expected):
    assert preferred_type(accept, JSON, CSV, HTML) == expected


@pytest.fixture(scope="module")
def identity(http, model):
    return http.get(f"/models/{model}").json()["identity"]


@pytest.mark.parametrize("form", [JSON, CSV, HTML])
def test_every_form_of_calls_names_its_model(http, model, identity, form):
    for request in ({"json": NEW.json()}, {"files": NEW.files()}):
        headers = {"Accept": f"*/*;q=0.1, {form}"}
        answer = ok(http.post("/predict?model=three types", headers=headers, **request))
        assert answer.headers["content-type"].startswith(form)
        assert answer.headers["lgpsvm-model-id"] == model
        assert answer.headers["lgpsvm-model-identity"] == identity
        assert identity in answer.text
    assert http.get(f"/models/{identity}").json()["id"] == model


def test_the_released_columns_keep_their_places(http, model):
    text = http.post("/predict", json=NEW.json(model=model), headers={"Accept": CSV}).text
    assert text.splitlines()[0] == (
        "sample,label,top_class,probability_type0,probability_type1,probability_type2,"
        "gene_coverage,novelty,reasons,novelty_percentile,model"
    )


def test_kept_calls_become_csv_and_pages_without_their_data(http, model):
    def predict(form):
        options = {"model": model, "explain": "true"}
        return http.post("/predict", files=NEW.files(), data=options, headers={"Accept": form})

    def convert(answer, form):
        return http.post("/calls", json=answer, headers={"Accept": form})

    kept = predict(JSON).json()
    why = kept["predictions"][0]["explanation"]
    markers = NEW.genes[::6] + NEW.genes[int(why["runner_up"][-1]) :: 6]
    assert why["genes_for"][0]["gene"] in markers
    for form in (CSV, HTML):
        assert ok(convert(kept, form)).text == predict(form).text
    page = ok(convert(kept | {"predictions": kept["predictions"][2:3]}, HTML))
    assert [name for name in NEW.ids if name in page.text] == [NEW.ids[2]]
    assert page.headers["content-security-policy"].startswith("default-src 'none'")

    deleted = kept | {"model_id": "0" * 32}
    assert len(rows(convert(deleted, CSV).text)) == 6
    assert detail(convert(deleted, HTML), 404)
    assert "another" in detail(convert(kept | {"model_identity": "0" * 12}, HTML), 422)
    assert "as it was given" in detail(convert(kept | {"classes": ["other"]}, CSV), 422)
    vast = kept | {"classes": ["a"] * 200_000}
    assert convert(vast, CSV).json()["code"] == "limit"
    assert "predictions[0]" in detail(convert(kept | {"predictions": [1]}, CSV), 422)


def test_an_evaluation_is_a_report_too_and_compares_two_models(server, http, model, identity):
    other = server.train(cohort().csv(), name="rival", max_genes=6, **QUICK)["model_id"]
    path, request = "/models/three types/evaluate?against=rival", {"files": NEW.files()}
    scored = ok(http.post(path, **request)).json()
    assert (scored["model_id"], scored["model_identity"]) == (model, identity)
    alone = http.post(f"/models/{other}/evaluate", **request).json()["metrics"]
    gap = scored["metrics"]["balanced_accuracy"]["value"] - alone["balanced_accuracy"]["value"]
    assert scored["comparison"]["difference"]["value"] == pytest.approx(gap)
    page = ok(http.post(path, headers={"Accept": HTML}, **request)).text
    assert identity in page
    assert ok(http.post(f"/models/{model}/evaluation-report", json=scored)).text == page
    assert "another" in detail(http.post(f"/models/{other}/evaluation-report", json=scored), 422)
    assert "absent" in detail(http.post(path.replace("rival", "absent"), **request), 404)

    panel = [row["gene"] for row in rows(http.get("/models/rival/panel.csv").text)]
    assert len(panel) <= 6
    assert sorted(panel) == sorted(http.get("/models/rival").json()["genes"])


def test_every_gene_s_weight_downloads(http, model, bundle, tmp_path):
    (tmp_path / "model.joblib").write_bytes(bundle)
    weights = lgpsvm.load_model(tmp_path / "model.joblib").gene_weights
    table = rows(http.get(f"/models/{model}/weights.csv").text)
    assert [row["gene"] for row in table] == NEW.genes
    served = [[float(row[f"weight_type{code}"]) for row in table] for code in range(3)]
    np.testing.assert_allclose(served, weights, rtol=1e-5)


@pytest.mark.parametrize(
    ("method", "path", "code"),
    [
        ("GET", "/nowhere", "no_route"),
        ("GET", "/models/absent", "no_model"),
        ("GET", "/jobs/absent", "no_job"),
        ("GET", "/names/absent", "no_name"),
        ("GET", "/jobs?limit=0", "option"),
        ("POST", "/train", "bad_request"),
    ],
)
def test_a_problem_has_a_code(http, method, path, code):
    assert http.request(method, path).json()["code"] == code


def test_a_bad_option_has_one_wording_everywhere(http, run):
    with pytest.raises(lgpsvm.DataError) as in_python:
        lgpsvm.train(lgpsvm.read_dataset("train.csv"), particles=0)
    with pytest.raises(SystemExit) as on_command_line:
        run("train train.csv -o m.joblib --particles 0")
    problem = http.post("/train", files=NEW.files(), data={"particles": 0}).json()
    assert (problem["detail"], problem["option"]) == (str(in_python.value), "particles")
    assert str(on_command_line.value).replace("--", "") == f"lgpsvm: {problem['detail']}"


def test_a_redirect_leaves_the_scheme_and_host_to_the_client(http):
    answer = http.get("/jobs/?limit=1")
    assert (answer.status_code, answer.headers["location"]) == (307, "/jobs?limit=1")
