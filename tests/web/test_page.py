import re

from playwright.sync_api import expect
from tests.report.cohorts import AWKWARD, cohort, save
from tests.servers import service
from tests.web.actions import (
    button,
    choose,
    csv_rows,
    downloaded,
    drop,
    open_report,
    overflows,
    table_rows,
    train,
)

from lgpsvm import example_path, load_model

SIZES = {"a": 12, "b": 12}
NARROW = {"width": 360, "height": 700}


def expect_refusal(page, status):
    """Chromium logs every 4xx answer as an error."""
    assert f"status of {status}" in page.errors.pop()


def test_from_the_empty_page_to_downloaded_predictions(page, server):
    page.goto(server.url)
    expect(page.locator("#models")).to_contain_text("No models yet")
    expect(button(page, "Train")).to_be_disabled()
    button(page, "Use the example").click()
    expect(page.locator("#reading")).to_contain_text("63 samples · 2,308 genes · 4 classes")
    train(page)
    expect(open_report(page).locator(".verdict")).to_contain_text("Expect")
    button(page, "Use its test samples").click()
    saved = downloaded(button(page, "Download CSV"))

    files = {"data": example_path("test").read_bytes()}
    assert (
        saved == server.http.post("/predict", files=files, headers={"Accept": "text/csv"}).content
    )
    calls = server.http.post("/predict", files=files).json()["predictions"]
    shown = table_rows(page, "#calls")
    assert len(shown) == 20
    for call, (sample, label, probabilities, *_) in zip(calls, shown, strict=True):
        assert (sample, label.splitlines()[0]) == (call["sample"], call["label"] or "Withheld")
        for name, probability in call["probabilities"].items():
            assert f"{name} {probability:.1%}" in probabilities

    page.get_by_role("link", name="API").click()
    expect(page.get_by_text("/predict", exact=True)).to_be_visible()
    local = (f"{server.url}/", f"blob:{server.url}/", "data:")
    assert [url for url in page.requested if not url.startswith(local)] == []


def test_by_keyboard_on_a_narrow_screen(page, server):
    def press(control):
        expect(control).to_be_enabled()
        for _ in range(40):
            if control.evaluate("control => control === document.activeElement"):
                return page.keyboard.press("Enter")
            page.keyboard.press("Tab")
        raise AssertionError(f"Tab does not reach {control}")

    page.set_viewport_size(NARROW)
    page.goto(server.url)
    with page.expect_file_chooser() as chooser:
        press(page.locator("#data-drop input"))
    chooser.value.set_files(example_path("train"))
    press(button(page, "Train"))
    expect(page.locator("#model-title")).to_be_focused()
    press(button(page, "Use its test samples"))
    with page.expect_download() as download:
        press(button(page, "Download CSV"))
    assert len(csv_rows(download.value.path().read_bytes())) == 20
    assert not overflows(page)


def test_the_label_column_and_options_reach_the_job(page, server, tmp_path):
    data = cohort(SIZES)
    columns = {"tissue": data.labels, "outcome": ["good", "poor"] * 12}
    page.goto(server.url)
    drop(page, "data", save(data, tmp_path / "cohort.csv", **columns))
    expect(page.locator("#reading")).to_contain_text("Choose the label column")
    expect(button(page, "Train")).to_be_disabled()
    page.get_by_label("Label column").select_option("outcome")
    page.get_by_label("Validation").select_option("holdout")
    page.get_by_text("More options").click()
    page.get_by_label("Seed").fill("7")
    train(page)

    [job] = server.http.get("/jobs").json()["jobs"]
    assert job["dataset"]["classes"] == {"good": 12, "poor": 12}
    assert (job["options"]["validation"], job["options"]["seed"]) == ("holdout", 7)


def test_labels_in_a_second_file_do_not_outlive_their_matrix(page, server, tmp_path):
    data = cohort(SIZES)
    matrix = save(data, tmp_path / "matrix.csv", batch=["x"] * 24)
    labels = tmp_path / "labels.csv"
    labels.write_text("id,label\n" + "".join(map("{},{}\n".format, data.samples, data.labels)))
    page.goto(server.url)
    choose(page, "labels", labels)
    choose(page, "data", matrix)
    expect(page.locator("#reading .chip")).to_have_text(["a 12", "b 12"])
    choose(page, "data", save(cohort({"c": 5, "d": 6}), tmp_path / "other.csv"))
    expect(page.locator("#reading .chip")).to_have_text(["c 5", "d 6"])


def test_errors_and_withheld_calls_are_in_the_apis_words(page, server, tmp_path):
    data = cohort(SIZES)
    server.train(save(data, tmp_path / "cohort.csv"))
    empty = tmp_path / "empty.csv"
    empty.touch()
    page.goto(server.url)
    expect(page.locator("#models")).to_contain_text("In use")

    choose(page, "data", empty)
    problem = server.http.post("/inspect", files={"data": (empty.name, b"")}).json()
    expect(page.locator("#data-error")).to_have_text(problem["detail"])
    expect_refusal(page, 422)

    page.get_by_label("Minimum probability").fill("1")
    choose(page, "samples", tmp_path / "cohort.csv")
    files = {"data": (tmp_path / "cohort.csv").read_bytes()}
    answer = server.http.post("/predict", files=files, data={"min_probability": 1}).json()
    [reason] = answer["predictions"][0]["reasons"]
    expect(page.locator("#calls tbody tr").first).to_contain_text(f"Withheld{reason}")


def test_what_reading_changed_is_shown_with_the_calls(page, server, tmp_path):
    data = cohort(SIZES)
    server.train(save(data, tmp_path / "cohort.csv"), validation="none")
    data.values[0, 0] = float("nan")
    page.goto(server.url)
    expect(page.locator("#models")).to_contain_text("In use")
    choose(page, "samples", save(data, tmp_path / "gap.csv"))
    expect(page.locator("#calls li")).to_contain_text("1 missing value is imputed")


def test_the_lists_come_back_after_an_outage(page, server):
    page.route("**/jobs?*", lambda route: route.abort(), times=1)
    page.goto(server.url)
    expect(page.locator("#page-error")).to_contain_text("cannot be reached")
    expect(page.locator("#jobs")).to_contain_text("No jobs yet")
    expect(page.locator("#page-error")).to_be_empty()
    assert "ERR_FAILED" in page.errors.pop()


def test_progress_and_cancel(page, server, tmp_path):
    page.goto(server.url)
    choose(page, "data", save(cohort({"a": 60, "b": 60}, signal=0), tmp_path / "noise.csv"))
    page.get_by_label("Recipe").select_option("paper")
    page.get_by_text("More options").click()
    page.get_by_label("Iterations").fill("1000")
    button(page, "Train").click()
    expect(page.locator("#train-progress")).to_have_attribute("value", re.compile("[1-9]"))
    button(page, "Cancel").click()

    expect(page.locator("#train-status")).to_have_text("Canceled.")
    expect(button(page, "Train")).to_be_enabled()
    assert [job["status"] for job in server.http.get("/jobs").json()["jobs"]] == ["canceled"]


def test_models_and_jobs_are_paged_chosen_and_deleted(page, server, tmp_path):
    data = save(cohort(SIZES), tmp_path / "cohort.csv")
    for number in range(11):
        server.train(data, name=f"m{number}", validation="none", particles=1, iterations=1)
    page.goto(server.url)
    models, jobs = page.locator("#models"), page.locator("#jobs")
    expect(page.locator("#model h3")).to_have_text("m10")
    choose(page, "samples", data)
    expect(page.locator("#calls tbody tr")).to_have_count(24)

    button(models, "Older").click()
    button(models, "Use m0").click()
    expect(page.locator("#model h3")).to_have_text("m0")
    expect(page.locator("#calls")).to_be_empty()
    button(models, "Delete m0").click()
    expect(models.locator("tbody tr")).to_have_count(10)
    button(jobs, "Delete m5").click()
    expect(button(jobs, "Delete m0")).to_be_visible()

    expect(page.locator("#model h3")).to_have_text("m10")
    assert "m0" not in [model["name"] for model in server.http.get("/models").json()["models"]]
    assert server.http.get("/jobs").json()["total"] == 10


def test_awkward_names_stay_text(page, server, tmp_path):
    data = cohort(dict.fromkeys(AWKWARD, 8), signal=3, names=AWKWARD)
    path = save(data, tmp_path / "<b>cohort.csv")
    name = " ".join(AWKWARD)
    page.set_viewport_size(NARROW)
    page.goto(server.url)
    page.get_by_label("Name", exact=True).fill(name)
    choose(page, "data", path)
    train(page)
    choose(page, "samples", path)
    calls = csv_rows(downloaded(button(page, "Download CSV")))
    report = open_report(page)
    genes = csv_rows(downloaded(report.get_by_role("link", name="Driving genes")))
    held_out = csv_rows(downloaded(report.get_by_role("link", name="Held-out predictions")))

    expect(page.locator("#model h3")).to_have_text(name)
    expect(report.locator("h1")).to_have_text(name)
    for text in AWKWARD:
        for place in ("#reading", "#calls", "#models", "#jobs"):
            expect(page.locator(place)).to_contain_text(text)
        for place in ("#confusion", "#per-class", "#samples .legend", ".heat", "#driving-genes"):
            expect(report.locator(place)).to_contain_text(text)
    for tab in (page, report):
        assert tab.locator("body script, img[src=x]").count() == 0
        assert not overflows(tab)

    inert = {text.replace("=1", "'=1") for text in AWKWARD}
    assert {row["sample"] for row in calls} >= inert
    assert {row["top_class"] for row in calls} == inert
    assert {row["true_class"] for row in held_out} == inert
    assert {row["gene"] for row in genes} >= inert


def test_with_an_api_key(page, tmp_path):
    with service(tmp_path / "service", api_key="sesame") as server:
        page.goto(server.url)
        page.keyboard.press("Escape")
        page.get_by_label("API key").last.fill("wrong")
        button(page, "Continue").click()
        expect(page.locator("#key-error")).to_contain_text("missing or wrong")
        expect_refusal(page, 401)
        page.get_by_label("API key").last.fill("sesame")
        button(page, "Continue").click()

        path = save(cohort(SIZES), tmp_path / "cohort.csv")
        choose(page, "data", path)
        train(page)
        page.reload()
        report = open_report(page)
        assert report.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        expect(report.locator(".tiles")).to_have_css("display", "grid")
        inside = downloaded(report.get_by_role("link", name="Held-out predictions"))
        assert inside == downloaded(button(page, "Held-out predictions"))
        (tmp_path / "model.joblib").write_bytes(downloaded(button(page, "Model file")))
        assert load_model(tmp_path / "model.joblib").classes == list(SIZES)
        choose(page, "samples", path)
        assert len(csv_rows(downloaded(button(page, "Download CSV")))) == 24
        assert not any("sesame" in url for url in page.requested)

        button(page, "Forget key").click()
        expect(page.locator("#key-dialog")).to_be_visible()
