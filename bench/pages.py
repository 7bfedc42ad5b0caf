"""How large the HTML report is, and how soon it draws and answers."""

import shutil
from collections.abc import Iterator

from common import EAVES, LAMMPS, Bench, Figure
from generate import Job, generate
from measure import estimate
from playwright.sync_api import Browser, sync_playwright

UNTIL_PAINTED = "await new Promise(done => requestAnimationFrame(() => setTimeout(done)));"
DRAW = f"async () => {{ {UNTIL_PAINTED} return performance.now() / 1000; }}"
CLICK = f"""async link => {{
    const began = performance.now();
    const drawn = new Promise(done => addEventListener("hashchange", done, {{ once: true }}));
    link.dispatchEvent(new MouseEvent("click", {{ bubbles: true, cancelable: true }}));
    await drawn;
    {UNTIL_PAINTED}
    return performance.now() - began;
}}"""
CLICKS = [
    "nav >> text=Hotspots",
    "th >> text=Total",
    "tbody a.name >> nth=1",
    "text=Top-down",
    "text=Bottom-up",
    "text=Flame graph",
    "nav >> text=Timeline",
    "[aria-label='Lanes: zoom in']",
    "nav >> text=Ranks",
    ".legend a >> nth=1",
    "text=Percent",
    "svg a >> nth=2",
    "nav >> text=MPI",
    "nav >> text=Summary",
]


def render(bench: Bench, result: str = "profile.eaves") -> float:
    return bench.seconds("eaves", "report", result, "--format", "html", "-o", "page.html")


def visit(bench: Bench, browser: Browser, clicks: list[str]) -> list[float]:
    """Seconds from opening the page to its first paint; then milliseconds for each click."""
    page = browser.new_page()
    page.goto((bench.folder / "page.html").as_uri())
    times = [float(page.evaluate(DRAW))]
    times += [float(page.locator(selector).first.evaluate(CLICK)) for selector in clicks]
    page.close()
    return times


def page_figures(
    bench: Bench, browser: Browser, name: str, targets: tuple[float, float], clicks: list[str]
) -> Iterator[Figure]:
    visits = [visit(bench, browser, clicks) for _ in range(bench.pairs)]
    megabytes = (bench.folder / "page.html").stat().st_size / 1e6
    yield Figure(f"{name}: size", estimate([megabytes]), "MB", targets[0])
    yield Figure(f"{name}: drawn in", estimate([times[0] for times in visits]), "s", targets[1])
    if clicks:
        each = [estimate([times[i + 1] for times in visits]) for i in range(len(clicks))]
        each.sort(key=lambda found: found.value)
        yield Figure(f"{name}: median click", each[len(each) // 2], "ms", 100)
        yield Figure(f"{name}: slowest click", each[-1], "ms", 100)


def tenfold_regions(bench: Bench) -> Figure:
    for count in ("5000", "50000"):
        bench.output("eaves", "run", "-o", count, "./regions", "steps", count)
    ratios = [render(bench, "50000") / render(bench, "5000") for _ in range(bench.pairs)]
    return Figure("50,000 regions, over 5,000: written in", estimate(ratios), "x", 10)


def pages(bench: Bench) -> Iterator[Figure]:
    yield tenfold_regions(bench)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium-headless-shell")
        )
        bench.output(*EAVES, *LAMMPS, "-var", "steps", "600")
        render(bench)
        yield from page_figures(bench, browser, "LAMMPS page", (2, 1), [])
        generate(str(bench.folder / "profile.eaves"), Job(4096, 1, 20000))
        yield Figure("4,096 ranks: written in", estimate([render(bench) for _ in range(6)]), "s", 5)
        yield from page_figures(bench, browser, "4,096 ranks", (20, 2), CLICKS)
