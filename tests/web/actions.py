"""What a user does on a page, and what they see."""

import csv
import io
import re
from importlib.resources import files

from playwright.sync_api import Locator, expect
from tests.servers import wait_until

SIZES = {"a": 12, "b": 12}
QUICK = {"particles": 1, "iterations": 1}
ENDLESS = {"recipe": "paper", "particles": 1000, "iterations": 1000}
PHONE = {"width": 390, "height": 800}
AXE = files("axe_playwright_python").joinpath("axe.min.js").read_text(encoding="utf-8")


def visit(page, server, address=""):
    page.goto(f"{server.url}/#/{address}")


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def link(within, name):
    return within.get_by_role("link", name=name, exact=True)


def control(page, label):
    return page.get_by_label(label, exact=True)


def choose(page, part, *paths):
    page.locator(f"#{part}-drop input").first.set_input_files(paths)


def drop(page, part, path):
    page.locator(f"#{part}-drop").evaluate(
        """(zone, [name, text]) => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([text], name));
            zone.dispatchEvent(new DragEvent("drop", { dataTransfer }));
        }""",
        [path.name, path.read_text(encoding="utf-8")],
    )


def expect_text(page, text):
    expect(page.locator("main")).to_contain_text(text)


def expect_error(page, text):
    """Returns the whole message."""
    error = page.locator(".notice.error").first
    expect(error).to_contain_text(text)
    return error.inner_text()


def expect_read(page, text):
    expect(page.locator("#reading")).to_contain_text(text)
    expect(page.locator(".working")).to_have_count(0)


def shown_model(page, server):
    """Waits for a model's overview, and returns that model as the API gives it."""
    expect(page).to_have_url(re.compile(r"#/models/\w+$"))
    expect(page.locator(".verdict")).to_be_visible()
    return server.http.get(f"/models/{page.url.rpartition('/')[2]}").raise_for_status().json()


def train(page, server):
    button(page, "Train").click()
    return shown_model(page, server)


def get_calls(page, server, model, *paths):
    visit(page, server, f"models/{model}/predict")
    choose(page, "data", *paths)
    button(page, "Get calls").click()
    expect(page.get_by_role("table", name="Calls")).to_be_visible()


def opened(opener):
    """The tab that a link or a button opens, once it has its page."""
    with opener.page.context.expect_page() as tab:
        opener.click()
    expect(tab.value.locator("h1").first).to_be_visible()
    return tab.value


def downloaded(saver, use=Locator.click):
    """Watches the folder, since Playwright misses Firefox's downloads of files that a page made."""
    folder = saver.page.context.browser.downloads
    before = set(folder.iterdir())
    use(saver)

    def finished():
        saver.page.wait_for_timeout(10)
        new = set(folder.iterdir()) - before
        if len(new) == 1 and (path := new.pop()).suffix not in (".part", ".crdownload"):
            return path.read_bytes()
        return None

    return wait_until(finished, "a download")


def csv_rows(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def table_rows(page, selector):
    return page.locator(f"{selector} tbody tr").evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.innerText.trim()))"
    )


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


def accessibility_faults(page):
    """Everything that axe finds, however slight."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(f"() => {{ {AXE} }}")
    return page.evaluate(
        "axe.run({ resultTypes: ['violations'] }).then(({ violations }) => violations.map("
        "({ id, nodes }) => `${id}: ${nodes[0].html}`))"
    )
