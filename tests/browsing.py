"""Reading eaves's pages in Chromium, as a user would."""

import json
import re
from urllib.parse import urlencode
from xml.etree import ElementTree

import pytest

UNITS = {"s": 1, "ms": 1e-3, "µs": 1e-6, "ns": 1e-9, "%": 0.01, "×": 1, "B": 1, "": 1}  # noqa: RUF001
UNITS |= {"k": 1e3, "M": 1e6, "G": 1e9, "T": 1e12, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30}
PAGE_OF_ROWS = 60
READ_TABLE = """name => [...document.querySelectorAll(`[data-table="${name}"] tbody tr`)]
    .map(row => [...row.querySelectorAll("[data-key]")])
    .map(cells => Object.fromEntries(cells.map(cell => [cell.dataset.key, cell.textContent])))"""
# Names and lines of source may be of any length, and end in an ellipsis.
CLIPPED = """() => [...document.querySelectorAll("main *")]
    .filter(each => !each.matches("svg, svg *, .name, .meter, [data-key=text]"))
    .filter(each => each.scrollWidth > each.clientWidth + 1 && each.clientWidth)
    .filter(each => getComputedStyle(each).overflowX === "hidden")
    .map(each => each.textContent)"""
EMPTY_CARDS = """() => [...document.querySelectorAll(".card")]
    .filter(card => !card.querySelector("h1, h3, li, figure, tbody [data-key]"))
    .map(card => card.textContent)"""
HOSTILE = '=1+1</script><img src=x onerror="alert(1)">\'&amp;\x1b[31m<!--'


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
    wanted = value / UNITS[unit]
    packing = 1e-6 * abs(wanted)  # The page rounds what was already cut to seven digits.
    assert float(digits) == pytest.approx(wanted, abs=0.502 * last + packing), text


def assert_names(shown, whole):
    """The page has "..." for a long template's arguments, which the JSON spells out."""
    parts = re.split(r"(?:(?<=<)|(?<=, ))\.\.\.(?=[,>])", shown)
    assert re.fullmatch(".+".join(map(re.escape, parts)), whole), (shown, whole)


def flat(row):
    nested = {
        f"{k}.{i}": v
        for k, inner in row.items()
        if isinstance(inner, dict)
        for i, v in inner.items()
    }
    return row | nested


def parts_of(page):
    """The data of a page, by the id of each part."""
    found = re.findall(r'<script type="application/json" id="(.*?)">(.*?)</script>', page)
    return {name: json.loads(text) for name, text in found}


def run_unmeasured(work, build, result):
    """eaves refuses a static program, but cannot know of a script's static interpreter."""
    (work / "script").write_text(f"#!{build('guest.c', 'gcc', '-static')}\n")
    (work / "script").chmod(0o755)
    work.run("eaves", "run", "-o", result, "./script", check=False)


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

    def texts(self, selector):
        return self.page.locator(selector).all_inner_texts()

    def tabs(self):
        return self.texts("nav a")

    def each_view(self):
        """Visits every tab, and every form of the hotspots."""
        for tab in self.tabs():
            self.page.locator("nav").get_by_role("link", name=tab, exact=True).click()
            assert self.settle().text("nav [aria-current]") == tab
            yield tab
            for form in self.texts('[aria-label="show"] a')[1:]:
                assert self.click(form).text('[aria-label="show"] [aria-current]') == form
                yield form

    def table(self, name):
        return self.page.evaluate(READ_TABLE, name)

    def assert_table(self, name, rows):
        """Each row on the page equals the JSON's at that place. Returns how many figures did."""
        shown, count = self.table(name), 0
        assert min(len(rows), PAGE_OF_ROWS) <= len(shown) <= len(rows), name
        for cells, row in zip(shown, map(flat, rows), strict=False):
            for key in cells.keys() & row.keys() - {"file", "path", "module", "rate_error", "key"}:
                if isinstance(row[key], str):
                    assert_names(cells[key].strip(), row[key].strip().replace("\n", "\\x0a"))
                elif not isinstance(row[key], bool):
                    assert_shows(cells[key], row[key])
                    count += 1
        return count


def assert_nothing_is_cut_or_empty(reader):
    for width in (380, 1280):
        reader.page.set_viewport_size({"width": width, "height": 700})
        for view in reader.each_view():
            assert reader.page.evaluate("document.documentElement.scrollWidth <= innerWidth"), view
            assert reader.page.evaluate(CLIPPED) == [], view
            assert reader.page.evaluate(EMPTY_CARDS) == [], view


def assert_explained(reader, table):
    """Returns how many efficiencies it has."""
    words = reader.texts(f'[data-table="{table}"] .words')
    assert len(set(words)) == len(words)
    for text in words:
        assert re.fullmatch(r"[A-Z][^=/()]{25,}\.\sIf low, [^=/()]{20,}\.", text)
    return len(words)


def saved_chart(reader):
    with reader.page.expect_download() as download:
        reader.page.locator(".save").first.click()
    return ElementTree.parse(download.value.path()).getroot()
