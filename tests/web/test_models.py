"""A model's screens, and the lists of models, jobs and names."""

import codecs
import re
from pathlib import Path

from playwright.sync_api import expect
from tests.report.cohorts import cohort, save
from tests.web.actions import (
    QUICK,
    SIZES,
    button,
    choose,
    control,
    csv_rows,
    downloaded,
    expect_error,
    expect_text,
    get_calls,
    link,
    shown_model,
    train,
    visit,
)

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format1"


def model_named(server, name):
    return server.http.get(f"/models/{name}").raise_for_status().json()["id"]


def test_the_overview_and_genes_are_the_apis(page, server, model):
    visit(page, server, "models/shared")
    found = shown_model(page, server)
    expect(page).to_have_url(re.compile(model))
    expect(page.locator(".verdict")).to_have_text(found["result"]["headline"])
    expect_text(page, f"{found['result']['metrics']['balanced_accuracy']['value']:.1%}")

    def saves(title, route):
        content = server.http.get(f"/models/{model}/{route}").raise_for_status().content
        mark = codecs.BOM_UTF8 if route.endswith(".csv") else b""
        assert downloaded(button(page, title)) == mark + content

    saves("Held-out predictions", "predictions.csv")
    saves("Model file", "bundle")
    assert b"<h1" in downloaded(button(page, "Save the report"))
    link(page, "Genes").click()
    genes = [each["gene"] for each in found["result"]["driving_genes"]["a"][:10]]
    expect(page.locator(".genes ol").first.locator("bdi")).to_have_text(genes)
    saves("Driving genes", "genes.csv")
    saves("Every gene's weight", "weights.csv")


def test_a_shared_model_is_imported(page, server, model, training_file, tmp_path, name):
    visit(page, server, f"models/{model}")
    path = tmp_path / "model.joblib"
    path.write_bytes(downloaded(button(page, "Model file for sharing")))
    link(page, "Models").click()
    link(page, "Import a model").click()
    choose(page, "bundle", training_file)
    button(page, "Import").click()
    expect_error(page, "model")

    choose(page, "bundle", path)
    control(page, "Name").fill(name)
    button(page, "Import").click()
    imported = shown_model(page, server)
    assert (imported["origin"], imported["is_shareable"]) == ("imported", True)
    assert imported["names"] == [name]
    expect_text(page, "Measured on 24 samples")


def test_a_panel_is_made_from_the_files_of_its_model(page, server, tmp_path):
    training_file = save(cohort(SIZES | {'c, "rare"': 2, "d": 2}), tmp_path / "cohort.csv")
    visit(page, server)
    choose(page, "data", training_file)
    control(page, 'Use c, "rare"').uncheck()
    control(page, "Rename or merge d").fill("b>=2")
    control(page, "Rename or merge b").fill("b>=2")
    page.get_by_text("More training options").click()
    control(page, "Seed").fill("3")
    full = train(page, server)
    link(page, "Make a panel").click()
    expect_text(page, "cohort.csv")

    page.reload()
    expect_text(page, "Choose the training data again: cohort.csv")
    choose(page, "data", training_file)
    expect(control(page, "Most genes")).to_have_value("20")
    control(page, "Most genes").press("ControlOrMeta+a")
    page.keyboard.type("6")
    button(page, "Make the panel").click()
    panel = shown_model(page, server)
    assert (panel["options"]["max_genes"], panel["options"]["seed"]) == (6, 3)
    assert panel["dataset"]["classes"] == {"a": 12, "b>=2": 14}

    link(page, "Genes").click()
    expect(page.locator(".chip bdi")).to_have_text(panel["genes"])
    saved = csv_rows(downloaded(button(page, "The genes it needs")))
    assert {row["gene"] for row in saved} == set(panel["genes"])

    visit(page, server, f"models/{full['id']}/panel")  # A second panel starts as the first did.
    expect(control(page, "Seed")).to_have_value("3")


def test_a_name_is_promoted_and_rolled_back(page, server, training_file, tmp_path, name):
    first = server.train(training_file, name=name, **QUICK)["model_id"]
    unlike = save(cohort({"c": 12, "d": 12}), tmp_path / "unlike.csv")
    second = server.train(unlike, name=name, **QUICK)["model_id"]
    visit(page, server, f"models/{second}")
    assert "PUT" not in page.locator(".notice.warning").first.inner_text()
    button(page, f"Move “{name}” to this model").click()
    expect(page.locator("h1")).to_have_text(name)
    assert model_named(server, name) == second

    link(page, "See the history").click()
    history = page.get_by_role("table", name=f"History of {name}")
    button(history, "Roll back to this").click()
    expect(history.locator("tbody tr")).to_have_count(3)
    assert model_named(server, name) == first

    button(page, f"Remove the name {name}").click()
    expect(history).to_have_count(0)
    visit(page, server, f"models/{second}")
    control(page, "New name").fill(f"{name}/β #2?")
    button(page, "Give it this name").click()
    expect(page.locator("h1")).to_have_text(f"{name}/β #2?")


def test_lists_tell_models_apart_and_follow_deletions(page, server, training_file, name):
    kept, gone = (
        server.train(training_file, name=f"{name}-{seed}", seed=seed, **QUICK) for seed in (1, 2)
    )
    visit(page, server, "jobs")
    row = page.get_by_role("row", name=f"{name}-1")
    for text in ("cohort.csv", "Label column: label", "Seed: 1"):
        expect(row).to_contain_text(text)
    link(row, "Model").click()
    assert shown_model(page, server)["id"] == kept["model_id"]
    link(page, "this job").click()
    button(page, f"Delete {name}-1").click()
    expect(page.get_by_role("row", name=f"{name}-2")).to_be_visible()
    expect(row).to_have_count(0)

    link(page, "Models").click()
    expect(page.get_by_role("row", name=f"{name}-2")).to_contain_text("Seed: 2")
    expect(link(page, f"{name}-2")).to_have_attribute("href", f"#/models/{gone['model_id']}")
    server.http.delete(f"/models/{gone['model_id']}")
    expect(page.get_by_role("row", name=f"{name}-2")).to_have_count(0)
    button(page, f"Delete {name}-1").click()
    expect(row).to_have_count(0)
    assert server.http.get(f"/models/{kept['model_id']}").status_code == 404

    visit(page, server, f"models/{gone['model_id']}/genes")
    assert expect_error(page, "no longer here") == (
        "This model is no longer here. It may have been deleted."
    )


def test_a_model_deleted_while_it_is_shown(page, server, training_file):
    model = server.train(training_file, **QUICK)["model_id"]
    visit(page, server, f"models/{model}")
    shown_model(page, server)
    server.http.delete(f"/models/{model}")
    page.get_by_text("Read the report").click()
    expect(page.locator("h1")).to_have_text("No such model")
    assert page.context.pages == [page]


def test_a_long_list_has_pages(page, server, model):
    bundle = server.http.get(f"/models/{model}/bundle").content
    missing = 21 - server.http.get("/models").json()["total"]
    for _ in range(missing):
        server.http.post("/models", files={"bundle": bundle}, data={"name": "copy"})
    visit(page, server, "models")
    button(page, "Next").click()
    page.reload()
    twenty_first = server.http.get("/models", params={"offset": 20}).json()["models"][0]
    expect(page.locator(".title").first).to_have_attribute("href", f"#/models/{twenty_first['id']}")


def test_a_model_of_format_1_still_calls_samples(page, server):
    bundle = (FORMAT_1 / "auto.joblib").read_bytes()
    model = server.http.post("/models", files={"bundle": bundle}).raise_for_status().json()["id"]
    get_calls(page, server, model, FORMAT_1 / "samples.csv")
    page.locator("td.sample a").first.click()
    expect_text(page, "Train it again to have its calls explained.")
    link(page, "Overview").click()
    shown_model(page, server)
