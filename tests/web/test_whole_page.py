"""What holds on every screen, and the page on other kinds of server."""

import re

import pytest
from playwright.sync_api import expect
from tests.report.cohorts import AWKWARD, cohort, save
from tests.servers import service, wait_until, worker
from tests.web.actions import (
    PHONE,
    QUICK,
    accessibility_faults,
    button,
    choose,
    control,
    csv_rows,
    downloaded,
    expect_error,
    expect_read,
    expect_text,
    get_calls,
    link,
    opened,
    overflows,
    shown_model,
    train,
    visit,
)

from lgpsvm import example_path


def from_the_example_to_saved_calls(page, server):
    visit(page, server)
    button(page, "Use the example").click()
    expect_read(page, "63 samples · 2,308 genes · 4 classes")
    model = train(page, server)
    expect(opened(button(page, "Read the report")).locator("body")).to_contain_text("Expect")
    page.bring_to_front()
    link(page, "Call new samples").click()
    button(page, "Use its test samples").click()
    expect_read(page, "20 samples")
    button(page, "Get calls").click()
    saved = csv_rows(downloaded(button(page, "Download CSV")))

    sent = {"files": {"data": example_path("test").read_bytes()}, "data": {"model": model["id"]}}
    calls = server.http.post("/predict", **sent).json()["predictions"]
    assert [row["label"] or None for row in saved] == [call["label"] for call in calls]
    local = (f"{server.url}/", f"blob:{server.url}/", "data:", "about:")
    assert [url for url in page.requested if not url.startswith(local)] == []


@pytest.fixture(scope="package")
def locked_service(tmp_path_factory):
    with service(tmp_path_factory.mktemp("locked"), api_key="sesame") as running:
        yield running


@pytest.fixture
def locked(locked_service):
    """A service that wants a key, and has no model."""
    for model in locked_service.http.get("/models").json()["models"]:
        locked_service.http.delete(f"/models/{model['id']}").raise_for_status()
    return locked_service


def test_a_newcomers_path_with_a_key(page, locked):
    held = []
    page.route("**/openapi.json", lambda route: held.append(route))
    visit(page, locked, "models")
    control(page, "API key").fill("wrong")
    # The rest of the page arrives while the key is being typed.
    wait_until(lambda: page.wait_for_timeout(10) or held, "the request")
    with page.expect_response("**/openapi.json"):
        held[0].continue_()
    page.unroute("**/openapi.json")
    assert accessibility_faults(page) == []
    button(page, "Continue").click()
    expect(page.get_by_role("alert")).to_have_text(
        "That key was not accepted. Check it and try again."
    )
    control(page, "API key").fill("sesame")
    button(page, "Continue").click()
    expect_text(page, "No models yet")
    from_the_example_to_saved_calls(page, locked)
    assert not any("sesame" in url for url in page.requested)

    button(page, "Forget key").click()
    expect(control(page, "API key")).to_be_visible()
    assert page.evaluate("sessionStorage.length") == 0


def test_the_json_example_of_predict_runs_in_the_docs(page, locked):
    locked.train(example_path("train"), validation="none", **QUICK)
    page.set_extra_http_headers({"Authorization": "Bearer sesame"})
    page.goto(f"{locked.url}/docs")
    route = page.locator(".opblock", has=page.locator("[data-path='/predict']"))
    route.locator(".opblock-summary-control").click()
    button(route, "Try it out").click()
    route.get_by_label("Request content type").select_option("application/json")
    expect(route.locator("textarea")).to_have_value(re.compile('"values"'))
    button(route, "Execute").click()
    answer = route.locator(".live-responses-table tbody").first
    expect(answer).to_contain_text("top_class")
    expect(answer.locator(".response-col_status")).to_have_text("200")


@pytest.mark.parametrize("browser", ["chromium"], indirect=True)
def test_against_redis_and_postgresql(page, redis, postgres, tmp_path):
    settings = {"broker_url": redis.url, "database_url": postgres.new_database()}
    with service(tmp_path, **settings) as server, worker(tmp_path, **settings):
        from_the_example_to_saved_calls(page, server)


def test_the_very_first_job_and_an_outage(page, training_file, tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "nothing-compiled"))
    with service(tmp_path / "service") as server:
        visit(page, server)
        choose(page, "data", training_file)
        button(page, "Train").click()
        expect_text(page, "Compiling the solver")

        server.stop()
        expect_error(page, "The service is not answering. Nothing on this page is lost.")
        expect_text(page, "cohort.csv")
        server.start()
        expect(page.locator(".notice.error")).to_have_count(0)


def test_by_keyboard_alone_on_a_phone(page, server, training_file):
    def press(target):
        expect(target).to_be_visible()
        for _ in range(60):
            if target.evaluate("target => target === document.activeElement"):
                return page.keyboard.press("Enter")
            page.keyboard.press("Tab")
        raise AssertionError(f"Tab does not reach {target}")

    def choose_the_file():
        with page.expect_file_chooser() as chooser:
            press(button(page, "Choose files").first)
        chooser.value.set_files(training_file)
        expect_read(page, "24 samples")

    page.set_viewport_size(PHONE)
    visit(page, server)
    choose_the_file()
    press(button(page, "Train"))
    shown_model(page, server)
    expect(page.locator("h1")).to_be_focused()
    press(link(page, "Call new samples"))
    choose_the_file()
    press(button(page, "Get calls"))
    sample = csv_rows(downloaded(button(page, "Download CSV"), press))[0]["sample"]
    press(link(page.get_by_role("table"), sample))
    expect(page.locator(".verdict")).to_contain_text(sample)


def test_every_screen_has_an_address_fits_a_phone_and_keeps_text_as_text(
    page, server, model, tmp_path, name
):
    data = cohort(dict.fromkeys(AWKWARD, 8), signal=3, names=AWKWARD)
    path = save(data, tmp_path / "<b>cohort.csv")
    name = " ".join([name, *AWKWARD])
    titles = {}

    def check(*texts):
        for text in texts:
            expect_text(page, text)
        expect(page.locator(".working")).to_have_count(0)
        assert page.locator("body script, img[src=x]").count() == 0
        for size in ({"width": 1100, "height": 800}, PHONE):
            page.set_viewport_size(size)
            assert not overflows(page), page.url
        assert accessibility_faults(page) == [], page.url
        titles[page.url] = page.title()

    visit(page, server)
    control(page, "Name").fill(name)
    choose(page, "data", path)
    for summary in ("More reading options", "More training options"):
        page.get_by_text(summary).click()
    check(*AWKWARD)
    awkward = train(page, server)
    check(name, path.name)
    new = cohort(dict.fromkeys(AWKWARD, 8), signal=3, names=AWKWARD, seed=1)
    new.values[-1, 2:] = float("nan")
    get_calls(page, server, awkward["id"], save(new, tmp_path / "new.csv"))
    check("carries labels", "withheld", *AWKWARD)
    saved = csv_rows(downloaded(button(page, "Download CSV")))
    assert {row["top_class"] for row in saved} == {text.replace("=1", "'=1") for text in AWKWARD}
    for screen, text in {
        "calls/1": "Checks",
        "genes": AWKWARD[0],
        "predict": "40 samples",
        "evaluate": "Rename or merge",
        "evaluate/result": "Each class",
        "compare": "Compare with",
        "adapt": "The new model",
        "panel": path.name,
    }.items():
        visit(page, server, f"models/{awkward['id']}/{screen}")
        check(text)
    for screen in ("models", "jobs", f"jobs/{awkward['job_id']}", "names"):
        visit(page, server, screen)
        check(name)
    for screen, text in {"import": "Model file", "nowhere/%": "Nothing is at this address"}.items():
        visit(page, server, screen)
        check(text)

    for address in list(titles)[-2:-6:-1]:
        page.go_back()
        expect(page).to_have_url(address)
        expect(page).to_have_title(titles[address])
    for address, title in titles.items():
        page.goto("about:blank")
        page.goto(address)
        expect(page).to_have_title(title)
        expect(page).to_have_url(re.compile(f"{re.escape(address)}$"))
