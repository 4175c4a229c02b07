"""From files to a job, and from the job to its model."""

import re

import pytest
from playwright.sync_api import expect
from tests.report.cohorts import cohort, save
from tests.web.actions import (
    ENDLESS,
    SIZES,
    button,
    choose,
    control,
    drop,
    expect_error,
    expect_read,
    expect_text,
    shown_model,
    table_rows,
    train,
    visit,
)

from lgpsvm.options import PredictOptions, ReadOptions, TrainOptions

LOSE_THE_FIRST_ANSWER = """() => {
    const real = fetch;
    window.fetch = async (path, options) => {
        const answer = await real(path, options);
        if (path !== "train") return answer;
        window.fetch = real;
        throw new TypeError("The connection was lost.");
    };
}"""


def save_labels(path, data, **columns):
    rows = zip(data.samples, *columns.values(), strict=True)
    path.write_text("\n".join(",".join(row) for row in [("sample", *columns), *rows]) + "\n")
    return path


def jobs_named(server, name):
    jobs = server.http.get("/jobs", params={"limit": 1000}).json()["jobs"]
    return [job for job in jobs if job["options"]["name"] == name]


def test_every_option_has_a_control(page, server, model, training_file):
    visit(page, server)
    choose(page, "data", training_file)
    expect(control(page, "Use a")).to_be_checked()  # drop_classes
    expect(control(page, "Rename or merge a")).to_be_empty()  # rename_classes
    options = {*ReadOptions.model_fields, *TrainOptions.model_fields}
    ids = page.locator(".field > [id]:is(input, select)").evaluate_all("all => all.map(e => e.id)")
    assert set(ids) == options - {"drop_classes", "rename_classes"}

    visit(page, server, f"models/{model}/predict")
    for option in PredictOptions.model_fields:
        expect(page.locator(f"#{option}")).to_be_visible()
    expect(control(page, "Explain each call")).to_have_value("true")


def test_choices_and_options_reach_the_job(page, server, tmp_path, name):
    data = cohort(SIZES)
    columns = {"tissue": data.labels, "HER2": ["0", "1"] * 12, "note": range(24)}
    visit(page, server)
    drop(page, "data", save(data, tmp_path / "cohort.csv", **columns))
    expect_read(page, "24 samples")
    control(page, "Label column").select_option("HER2")
    control(page, "Validation").select_option("holdout")
    page.get_by_text("More reading options").click()
    control(page, "Columns to leave out").fill("note, g59")
    page.get_by_text("More training options").click()
    control(page, "Seed").fill("7")
    # The click comes straight after typing, while the preview is still out of date.
    control(page, "Name").press_sequentially(name)
    model = train(page, server)

    assert model["dataset"]["classes"] == {"0": 12, "1": 12}
    assert model["genes"] == data.genes[:59]
    assert model["names"] == [name]
    assert (model["options"]["validation"], model["options"]["seed"]) == ("holdout", 7)

    page.get_by_role("link", name="New model").click()
    expect(control(page, "Name")).to_have_value("")
    expect(page.locator(".drop.filled")).to_have_count(0)


def test_a_preview_that_arrives_during_a_click_does_not_lose_it(page, server, training_file):
    visit(page, server)
    button(page, "Train").hover()
    page.mouse.down()
    # The preview would push the button far down the page.
    choose(page, "data", training_file)
    page.mouse.up()
    assert shown_model(page, server)["source"]["data"] == "cohort.csv"


def test_replacing_a_file_keeps_the_other_file_and_the_choices(page, server, tmp_path):
    data = cohort(SIZES)
    who = [f"p{number // 2}" for number in range(24)]
    visit(page, server)
    choose(page, "data", save(data, tmp_path / "matrix.csv", note=["x"] * 24))
    choose(page, "labels", save_labels(tmp_path / "first.csv", data, label=data.labels, who=who))
    expect_read(page, "2 classes")
    control(page, "Patient column").select_option("who")
    expect_read(page, "12 patients")

    upper = [label.upper() for label in data.labels]
    choose(page, "labels", save_labels(tmp_path / "second.csv", data, label=upper, who=who))
    choose(page, "data", save(data, tmp_path / "corrected.csv", note=["y"] * 24))
    expect(control(page, "Patient column")).to_have_value("who")
    model = train(page, server)

    assert model["classes"] == ["A", "B"]
    sent = {"data": "corrected.csv", "labels": "second.csv", "group_column": "who"}
    assert model["source"].items() >= sent.items()


def test_small_classes_are_left_out_or_merged_in_place(page, server, tmp_path):
    sizes = SIZES | {'rare, "x=y"': 2, "b-like": 2}
    visit(page, server)
    choose(page, "data", save(cohort(sizes), tmp_path / "cohort.csv"))
    expect(page.get_by_text("Too small", exact=True)).to_have_count(2)
    button(page, "Train").click()
    assert "drop_classes" not in expect_error(page, "rare")

    control(page, 'Use rare, "x=y"').uncheck()
    expect(page.locator(".notice.error")).to_have_count(0)
    control(page, "Rename or merge b-like").fill("b")
    expect_read(page, "26 samples · 60 genes · 2 classes")
    expect(page.locator(".warning")).to_have_count(0)
    assert train(page, server)["dataset"]["classes"] == {"a": 12, "b": 14}


def test_the_cbioportal_pair_trains_without_its_two_sample_class(page, server, shared_files):
    visit(page, server)
    choose(page, "data", shared_files / "cbio_data_expression_median.txt")
    choose(page, "labels", shared_files / "cbio_data_clinical_samples.txt")
    control(page, "Label column").select_option("SUBTYPE")
    expect(page.get_by_role("row", name="Claudin low")).to_contain_text("Too small")
    control(page, "Use Claudin low").uncheck()
    button(page, "Train").click()
    expect_text(page, "499 samples · 6 genes · 4 classes")
    server.http.delete(f"/jobs/{server.http.get('/jobs').json()['jobs'][0]['id']}")


def test_several_cohorts_are_each_previewed(page, server, tmp_path):
    visit(page, server)
    choose(page, "data", save(cohort(SIZES), tmp_path / "north.csv"))
    south = cohort({"a": 8, "b": 9}, genes=50, seed=1, names=[f"t{k}" for k in range(17)])
    south.genes[:] = [f"g{k}" for k in range(50)]
    with page.expect_file_chooser() as chooser:
        button(page, "Add files").click()
    chooser.value.set_files(save(south, tmp_path / "south.csv"))
    expect_read(page, "41 samples")

    north, south = table_rows(page, "[aria-label=Cohorts]")
    assert (north[1], north[2]) == ("24 samples · 60 genes", "a 12b 12")
    assert (south[1], south[2]) == ("17 samples · 50 genes", "a 8b 9")
    assert len(train(page, server)["result"]["batches"]["rows"]) == 2
    expect_text(page, "At a new lab")


# Playwright cannot choose a folder in Firefox.
@pytest.mark.parametrize("browser", ["chromium"], indirect=True)
def test_a_folder_with_a_file_for_each_sample(page, server, tmp_path):
    data = cohort({"a": 4, "b": 4})
    for sample, values in zip(data.samples, 2**data.values, strict=True):
        (tmp_path / "runs" / sample).mkdir(parents=True)
        rows = [f"{g}\t900\t800\t{v}\t{v}\n" for g, v in zip(data.genes, values, strict=True)]
        header = "Name\tLength\tEffectiveLength\tTPM\tNumReads\n"
        (tmp_path / "runs" / sample / "quant.sf").write_text(header + "".join(rows))
    visit(page, server)
    page.locator("#data-drop input[webkitdirectory]").set_input_files(tmp_path / "runs")
    choose(page, "labels", save_labels(tmp_path / "labels.csv", data, label=data.labels))
    expect_read(page, "8 samples · 60 genes · 2 classes")
    expect_read(page, "s0, s1, s2")


def test_space_cancels_nothing_and_a_reload_follows_the_job(page, server, training_file, name):
    page.set_viewport_size({"width": 800, "height": 300})
    visit(page, server)
    choose(page, "data", training_file)
    control(page, "Name").fill(name)
    page.get_by_text("More training options").click()
    control(page, "Recipe").select_option("paper")
    control(page, "Particles").fill("1000")
    control(page, "Iterations").fill("1000")
    button(page, "Train").click()
    expect(button(page, f"Cancel {name}")).to_be_attached()
    page.keyboard.press("Space")
    page.wait_for_function("() => scrollY > 0")
    page.reload()
    expect(page.get_by_role("progressbar")).to_be_attached()
    assert page.questions == []
    assert jobs_named(server, name)[0]["status"] in ("queued", "running")

    button(page, f"Cancel {name}").click()
    expect_text(page, "The job was canceled.")
    assert page.questions == [f"Cancel the job “{name}”?"]
    assert jobs_named(server, name)[0]["status"] == "canceled"

    button(page, f"Retry {name}").click()
    expect(page.get_by_role("progressbar")).to_be_attached()
    server.http.delete(f"/jobs/{jobs_named(server, name)[0]['id']}")
    assert "GET" not in expect_error(page, "This job is no longer here")


def test_a_reloaded_job_leads_to_its_own_model(page, server, model, training_file):
    blockers = [server.submit(training_file, **ENDLESS) for _ in range(2)]
    visit(page, server)
    choose(page, "data", training_file)
    button(page, "Train").click()
    expect(page).to_have_url(re.compile("#/jobs/"))
    job_id = re.search(r"#/jobs/(\w+)", page.url)[1]
    page.reload()
    for job in reversed(blockers):
        server.http.delete(f"/jobs/{job['id']}")
    assert shown_model(page, server)["job_id"] == job_id

    visit(page, server, f"models/{model}")
    page.reload()
    expect(page.locator("h1")).to_have_text("shared")


def test_training_again_after_a_lost_answer_makes_one_job(page, server, training_file, name):
    visit(page, server)
    choose(page, "data", training_file)
    control(page, "Name").fill(name)
    page.evaluate(LOSE_THE_FIRST_ANSWER)
    button(page, "Train").click()
    expect_error(page, "The service is not answering")
    [job] = jobs_named(server, name)

    assert train(page, server)["job_id"] == job["id"]
    assert len(jobs_named(server, name)) == 1


def test_wrong_files_get_words_for_someone_at_a_page(page, server, tmp_path):
    data = cohort(SIZES)
    picture = tmp_path / "slide.png"
    picture.write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    visit(page, server)
    button(page, "Train").click()
    expect_error(page, "Choose the expression data first.")
    choose(page, "data", picture)
    assert "NUL" not in expect_error(page, "not a table")

    choose(page, "data", save_labels(tmp_path / "labels.csv", data, label=data.labels))
    choose(page, "labels", save(data, tmp_path / "matrix.csv", note=["x"] * 24))
    expect_error(page, "swapped")
    button(page, "Swap them").click()
    expect_read(page, "24 samples · 60 genes · 2 classes")

    control(page, "Label column").select_option(label="Type another…")
    control(page, "Another label column").fill("no such column")
    assert "label_column" not in expect_error(page, "no such column")

    control(page, "Label column").select_option("")
    expect_read(page, "2 classes")
    (tmp_path / "matrix.csv").unlink()
    button(page, "Train").click()
    expect_error(page, "“matrix.csv” has been moved or changed. Choose it again.")
