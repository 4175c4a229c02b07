"""Models that are named, imported, adapted and shared."""

import hashlib
import io
import json
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote

import joblib
import pytest
from tests import servers
from tests.service.checks import detail, ok, rows
from tests.service.cohort import QUICK, cohort, mutations, noise

from lgpsvm import load_model

FORMAT_1 = Path(__file__).parents[1] / "fixtures/format1"
NEW = cohort(6, seed=1)


def upload(http, content, **fields):
    return http.post("/models", files={"bundle": ("mine.joblib", content)}, data=fields)


def calls(http, model, files=None):
    options, headers = {"model": model}, {"Accept": "text/csv"}
    return ok(http.post("/predict", files=files or NEW.files(), data=options, headers=headers)).text


def test_a_model_gives_the_same_calls_wherever_it_is_moved(run, http, tmp_path):
    run("train train.csv -o m.joblib --name moved --seed 11")
    expected = run("predict m.joblib new.csv").out
    answer = ok(upload(http, Path("m.joblib").read_bytes()), 201)
    first = answer.json()
    assert answer.headers["location"] == f"/models/{first['id']}"
    assert (first["origin"], first["job_id"], first["names"]) == ("imported", None, ["moved"])
    assert calls(http, "moved") == expected
    with servers.service(tmp_path / "elsewhere") as other:
        ok(upload(other.http, http.get("/models/moved/bundle").content, name="again"), 201)
        assert calls(other.http, "again") == expected


@pytest.mark.parametrize("recipe", ["auto", "paper"])
def test_a_format_1_bundle_is_imported(run, http, recipe):
    path, samples = FORMAT_1 / f"{recipe}.joblib", FORMAT_1 / "samples.csv"
    model = ok(upload(http, path.read_bytes()), 201).json()
    assert model["is_format_1"]
    served = calls(http, model["id"], {"data": samples.read_bytes()})
    assert served == run(f"predict {path} {samples}").out
    assert "rain it again" in detail(http.get(f"/models/{model['id']}/weights.csv"), 422)


def resealed(content, count):
    """Bundles with one field changed and the checksum made right again, as an editor would."""
    generator, stored = random.Random(0), joblib.load(io.BytesIO(content))
    for _ in range(count):
        fields = parent = json.loads(stored["model"])
        key = generator.choice(list(fields))
        while parent[key] and isinstance(parent[key], dict | list) and generator.random() < 0.85:
            parent = parent[key]
            key = generator.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
        parent[key] = generator.choice([None, -1, 0, 1, 10**12, 1e308, "", "\0", [], {}, [0], True])
        text, file = json.dumps(fields), io.BytesIO()
        digest = hashlib.sha256(text.encode() + b"".join(stored["arrays"])).hexdigest()
        joblib.dump(stored | {"model": text, "sha256": digest}, file, protocol=4)
        yield file.getvalue()


def test_damaged_bundles_are_refused_and_leave_nothing(http, bundle, data_dir):
    before = http.get("/models").json()["total"], servers.data_files(data_dir)
    for content in (b"", NEW.csv(), *mutations(bundle, 40)):
        if content[: len(bundle)] != bundle:
            answer = upload(http, content)
            assert "mine.joblib" in detail(answer, 422)
            assert answer.json()["code"] == "bundle"
    assert http.get("/models").json()["total"] == before[0]
    assert servers.data_files(data_dir) <= before[1]
    assert "bundle" in detail(http.post("/models", json={}), 415)
    assert "bundle" in detail(http.post("/models", files=NEW.files()), 422)


def test_an_edited_bundle_is_refused_or_works(http, bundle):
    statuses = set()
    for content in resealed(bundle, 60):
        answer = upload(http, content, name="edited")
        statuses.add(answer.status_code)
        if answer.is_success:
            model = answer.json()["id"]
            body = NEW.json(model=model, explain=True)
            statuses.add(http.post("/predict", json=body).status_code)
            ok(http.delete(f"/models/{model}"), 204)
    assert {422} <= statuses <= {200, 201, 422}


def test_a_name_stays_with_the_better_model_until_it_is_moved(server, http, model):
    name = "<b>ALL/AML 50%2F 腫瘍</b>"
    path = quote(name, safe="")
    assert name in detail(http.post("/predict", json=NEW.json(model=name)), 404)
    good = server.train(cohort().csv(), name=name)["model_id"]
    job = server.train(noise(60, 60).csv(), name=name)
    assert (job["naming"]["moved"], job["naming"]["model_id"]) == (False, good)

    def answering():
        model_id = http.post("/predict", json=NEW.json(model=name)).json()["model_id"]
        assert http.get(f"/models/{path}").json()["id"] == model_id
        assert ok(http.get(f"/models/{path}/genes.csv")).headers["lgpsvm-model-id"] == model_id
        return model_id

    assert answering() == good
    for target in (job["model_id"], good):
        assert ok(http.put(f"/names/{path}", json={"model_id": target})).json()["name"] == name
        assert answering() == target
    [entry] = [each for each in http.get("/names").json()["names"] if each["name"] == name]
    assert [move["model_id"] for move in entry["history"]] == [good, job["model_id"], good]
    assert http.get(f"/names/{path}").json() == entry
    assert "several models" in detail(http.post("/predict", json=NEW.json()), 422)

    assert detail(http.put(f"/names/{path}", json={"model_id": "absent"}), 404)
    assert "model_id" in detail(http.put(f"/names/{path}", json={"model": good}), 422)
    assert "control" in detail(http.put("/names/a%00b", json={"model_id": good}), 422)
    ok(http.delete(f"/names/{path}"), 204)
    assert detail(http.get(f"/models/{path}"), 404)
    ok(http.get(f"/models/{good}"))


@pytest.mark.parametrize("labelled", [False, True])
def test_adapting_makes_a_model_that_knows_its_parent(run, http, model, bundle, labelled):
    lab = cohort(30, seed=4)
    answer = http.post(f"/models/{model}/adapt", files=lab.files(labelled=labelled))
    made = ok(answer, 201).json()
    assert (made["origin"], made["parent_id"], made["names"]) == ("adapted", model, [])
    assert made["adaptation"]["labelled"] == 30 * labelled
    served = calls(http, made["id"])
    assert [row["top_class"] for row in rows(served)] == NEW.labels

    Path("m.joblib").write_bytes(bundle)
    Path("cohort.csv").write_bytes(lab.csv(labelled=labelled))
    run("adapt m.joblib cohort.csv -o lab.joblib")
    assert run("predict lab.joblib new.csv").out == served
    assert detail(http.post(f"/models/{model}/adapt", files=cohort(2).files()), 422)


def test_the_shareable_form_names_no_patient(run, http, model, bundle):
    answer = ok(http.get(f"/models/{model}/bundle?share=true"))
    assert b"patient-" in bundle
    assert b"patient-" not in answer.content
    made = ok(upload(http, answer.content, name="shared"), 201).json()
    assert made["is_shareable"]
    assert made["identity"] == answer.headers["lgpsvm-model-identity"]
    Path("m.joblib").write_bytes(bundle)
    run("share m.joblib -o shared.joblib")
    assert load_model("shared.joblib").is_shareable
    served = calls(http, "shared")
    assert run("predict shared.joblib new.csv").out == served
    assert [row["top_class"] for row in rows(served)] == NEW.labels


def test_a_download_is_whole_or_absent_while_its_model_is_deleted(http, bundle):
    with ThreadPoolExecutor(4) as pool:
        for _ in range(10):
            path = f"/models/{upload(http, bundle, name='brief').json()['id']}"
            downloads = [pool.submit(http.get, f"{path}/bundle") for _ in range(3)]
            ok(http.delete(path), 204)
            for answer in (download.result() for download in downloads):
                assert answer.content == bundle or detail(answer, 404)


@pytest.mark.parametrize("damage", ["truncated", "missing"])
def test_a_damaged_file_is_the_server_s_fault(server, http, data_dir, damage):
    model = server.train(cohort(seed=5).csv(), **QUICK)["model_id"]
    file = data_dir / "models" / f"{model}.joblib"
    file.write_bytes(file.read_bytes()[:-100])
    if damage == "missing":
        file.unlink()
    for answer in (
        http.get(f"/models/{model}/bundle"),
        http.get(f"/models/{model}/report"),
        http.post("/predict", json=NEW.json(model=model)),
        http.post(f"/predict?model={model}", files=NEW.files()),
    ):
        assert "backup" in detail(answer, 500)
        assert answer.json()["code"] == "damaged_model"
    ok(http.delete(f"/models/{model}"), 204)
