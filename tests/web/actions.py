"""What a user does on a page, and what they see."""

import csv
import io

from playwright.sync_api import expect


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def choose(page, zone, path):
    page.locator(f"#{zone}-drop input").set_input_files(path)


def drop(page, zone, path):
    transfer = page.evaluate_handle(
        """([name, text]) => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([text], name));
            return transfer;
        }""",
        [path.name, path.read_text(encoding="utf-8")],
    )
    page.dispatch_event(f"#{zone}-drop", "drop", {"dataTransfer": transfer})


def train(page):
    button(page, "Train").click()
    expect(page.get_by_role("link", name="Read the report")).to_be_visible()


def open_report(page):
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Read the report").click()
    expect(opened.value.locator("#methods")).to_be_visible()
    return opened.value


def downloaded(control):
    with control.page.expect_download() as download:
        control.click()
    return download.value.path().read_bytes()


def csv_rows(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def table_rows(page, selector):
    return page.locator(f"{selector} tbody tr").evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.innerText.trim()))"
    )


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")
