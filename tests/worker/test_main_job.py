"""The main job, through every part of a deployment. CI runs it on the lowest versions too."""

from tests import servers

import lgpsvm


def test_train_report_and_predict_through_celery_and_postgres(redis, postgres, tmp_path):
    settings = {"broker_url": redis.url, "database_url": postgres.new_database()}
    test = lgpsvm.example_path("test")
    with servers.service(tmp_path, **settings) as service, servers.worker(tmp_path, **settings):
        job = service.train(lgpsvm.example_path("train"), name="srbct")
        files = {"data": (test.name, test.read_bytes())}
        calls = service.http.post("/predict?model=srbct", files=files).json()["predictions"]
        report = service.http.get(f"/models/{job['model_id']}/report").raise_for_status()
        assert service.http.get("/health").json()["status"] == "ok"
    assert job["naming"]["moved"]
    assert job["result"]["metrics"]["balanced_accuracy"]["value"] > 0.9
    truth = lgpsvm.read_dataset(test).labels
    right = sum(call["top_class"] == label for call, label in zip(calls, truth, strict=True))
    assert right >= 0.9 * len(truth)
    assert all(name in report.text for name in truth)
