"""Reading eaves's pages in Chromium, as a user would."""

import re
from urllib.parse import urlencode

import pytest

UNITS = {"s": 1, "ms": 1e-3, "µs": 1e-6, "ns": 1e-9, "%": 0.01, "×": 1, "B": 1, "": 1}  # noqa: RUF001
UNITS |= {"k": 1e3, "M": 1e6, "G": 1e9, "T": 1e12, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30}
READ_TABLE = """name => [...document.querySelectorAll(`[data-table="${name}"] tbody tr`)]
    .map(row => [...row.querySelectorAll("[data-key]")])
    .map(cells => Object.fromEntries(cells.map(cell => [cell.dataset.key, cell.textContent])))"""


def assert_shows(text, value):
    """To the last digit that the page has."""
    if value is None:
        assert text in ("n/a", "", "\N{EN DASH}")
        return
    digits, unit = re.fullmatch(
        r"([-+\d.e]+) ?(\S*)", text.replace("\N{MINUS SIGN}", "-") or "0"
    ).groups()
    mantissa, _, power = digits.partition("e")
    last = 10.0 ** (int(power or 0) - len(mantissa.partition(".")[2]))
    assert float(digits) == pytest.approx(value / UNITS[unit], abs=0.502 * last, rel=1e-6), text


def flat(row):
    nested = {
        f"{k}.{i}": v
        for k, inner in row.items()
        if isinstance(inner, dict)
        for i, v in inner.items()
    }
    return row | nested


class Reader:
    """One page. It notes every complaint of the browser, and every request."""

    def __init__(self, browser, path, **options):
        self.page = browser.new_page(**options)
        self.page.set_default_timeout(20000)
        self.url, self.faults = path.as_uri(), []
        self.page.on("console", lambda message: self.faults.append(message.text))
        self.page.on("pageerror", lambda error: self.faults.append(error.stack))
        self.page.on("dialog", lambda dialog: self.faults.append(dialog.message))
        self.page.on("request", self.note_request)
        self.page.goto(self.url)

    def note_request(self, request):
        if request.url.partition("#")[0] != self.url and not request.url.startswith("data:"):
            self.faults.append(request.url)

    def settle(self):
        """The fragment's event is already queued."""
        self.page.evaluate("new Promise(done => setTimeout(done))")
        assert self.faults == []
        assert not re.search(r"\b(undefined|NaN|null|Infinity)\b|\[object", self.text())
        return self

    def go(self, **state):
        self.page.evaluate("state => { location.hash = state; }", urlencode(state))
        return self.settle()

    def click(self, name, role="link"):
        self.page.get_by_role(role, name=name, exact=True).first.click()
        return self.settle()

    def text(self, selector="body"):
        return self.page.inner_text(selector)

    def table(self, name):
        return self.page.evaluate(READ_TABLE, name)

    def assert_table(self, name, rows):
        """Each row on the page equals the JSON's at that place. Returns how many figures did."""
        shown, count = self.table(name), 0
        assert len(shown) <= len(rows)
        for cells, row in zip(shown, map(flat, rows), strict=False):
            for key in cells.keys() & row.keys() - {"file", "module", "rate_error"}:
                if isinstance(row[key], str):
                    assert cells[key].strip() == row[key].strip()
                elif not isinstance(row[key], bool):
                    assert_shows(cells[key], row[key])
                    count += 1
        return count
