"""The HTML report, in Debian's Chromium."""

import json
import shutil
from urllib.parse import parse_qs
from xml.etree import ElementTree

import pytest
from browsing import Reader, assert_shows, flat
from harness import ROOT, named, needs_counting
from playwright.sync_api import sync_playwright

VIEWS = [
    "Summary",
    "Hotspots",
    "Timeline",
    "Ranks",
    "MPI & OpenMP",
    "GPUs",
    "Regions",
    "Counters",
    "Roofline",
    "Advice",
    "Source",
]
FORMS = [
    "Functions",
    "Loops",
    "Lines",
    "Modules",
    "Top-down",
    "Bottom-up",
    "Flame graph",
    "Utilisation",
]
HOSTILE = '=1+1</script><img src=x onerror="alert(1)">\'&amp;\x1b[31m<!--'


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def read(work, browser):
    readers = []

    def open_page(*command, **options):
        work.run(
            "eaves", *(command or ["report", "profile"]), "--format", "html", "-o", "page.html"
        )
        readers.append(Reader(browser, work / "page.html", **options))
        return readers[-1].settle()

    yield open_page
    for reader in readers:
        reader.page.close()


@pytest.fixture
def killed(work, build):
    hooked = build("timers.c", "gcc", "-finstrument-functions")
    script = f"{build('guest.c')} burn 0.1; exec {hooked} killed"
    work.run("eaves", "run", "-g", "CPU_TIME,PAPI_BR_MSP", "sh", "-c", script, check=False)


@pytest.fixture
def serial(work, build):
    work.run("eaves", "run", build("guest.c", "gcc", "-s"), "burn", 0.1)


@pytest.fixture
def counted(work, build):
    work.run("eaves", "run", "--count", build("timers.c"), "tree", 22)


@pytest.fixture
def joined(work):
    shutil.copy(ROOT / "tests/results/version-2.eaves", work / "profile.eaves")


def assert_figures(reader, report, **selection):
    reader.go(view="summary", **selection)
    assert reader.text("h1") == report["run"]["verdict"]
    titles = reader.page.locator(".findings h3").evaluate_all(
        "all => all.map(h => h.firstChild.data)"
    )
    assert titles == [finding["title"] for finding in report["findings"]]
    region = flat(report["regions"][0])
    figures = {
        k: v for row in reader.table("efficiency") + reader.table("time") for k, v in row.items()
    }
    assert {"efficiency.parallel", "time.useful_s"} <= figures.keys()
    for key, text in figures.items():
        assert_shows(text, region[key])
    for state, tables in [
        ({"view": "hotspots"}, ["functions"]),
        ({"view": "hotspots", "show": "lines"}, ["lines"]),
        ({"view": "hotspots", "show": "modules"}, ["modules"]),
        ({"view": "calls"}, ["mpi", "openmp"]),
        ({"view": "regions"}, ["regions"]),
        ({"view": "timeline"}, ["threads"]),
        ({"view": "ranks"}, ["ranks"]),
        ({"view": "counters"}, ["counters"]),
        ({"view": "roofline"}, ["roofline"]),
        ({"view": "advice"}, ["advice", "cache"]),
    ]:
        reader.go(**state, **selection)
        for name in tables:
            assert bool(reader.assert_table(name, report[name])) == bool(report[name]), name
    reader.go(view="source", **selection)
    assert bool(reader.assert_table("source", report["source"])) == bool(report["source"])
    reader.go(view="hotspots", show="top-down", **selection)
    while (closed := reader.page.locator('[aria-expanded="false"]')).count():
        closed.first.dispatch_event("click")
    assert reader.assert_table("top_down", report["top_down"])


@pytest.mark.parametrize(
    "run", ["hybrid", "killed", "serial", pytest.param("counted", marks=needs_counting), "joined"]
)
@pytest.mark.untimed
def test_every_view_shows_the_jsons_numbers(request, work, read, run):
    request.getfixturevalue(run)
    reader, report = read(), work.report()
    for view in VIEWS:
        reader.click(view)
        assert reader.text("nav [aria-current]") == view
        for empty in reader.page.locator(".empty").all():
            assert "eaves " in " ".join(empty.locator("code").all_inner_texts())
    reader.click("Hotspots")
    for form in FORMS:
        reader.click(form)
    reader.go(view="hotspots", show="flame", loops="on", root="x", function="none", region="none")
    assert_figures(reader, report)
    assert ("when the run ended" in reader.go(view="summary").text()) == (run == "killed")
    reader.page.set_viewport_size({"width": 380, "height": 700})
    for view in VIEWS:
        reader.click(view)
        assert reader.page.evaluate("document.documentElement.scrollWidth <= innerWidth"), view


@needs_counting
def test_advice_stands_beside_its_source(work, build, read, roofs):
    program = build("advice.c", "gcc", "-fno-tree-vectorize", "-lm")
    work.run("eaves", "advise", program, 1, "dot", "recurrence", "bodies", XDG_CACHE_HOME=roofs)
    reader, report = read(), work.report()
    assert_figures(reader, report)
    reader.go(view="summary").click("See the advice →")
    assert reader.text("nav [aria-current]") == "Advice"
    for row in report["advice"]:
        reader.go(view="advice", verdict=report["advice"].index(row), function=row["function"])
        assert row["evidence"] in reader.text(".verdict")
        assert "for (" in reader.text(".advised .target")
        for name in ["dependences", "accesses", "offload"]:
            own = [each for each in report[name] if each["name"] == row["loop"]]
            assert bool(reader.assert_table(name, own)) == bool(own)
    reader.page.set_viewport_size({"width": 380, "height": 700})
    assert reader.settle().page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def fragment_of(reader):
    return {key: value for key, (value,) in parse_qs(reader.page.url.partition("#")[2]).items()}


@pytest.mark.untimed
def test_one_selection_drives_every_view(work, hybrid, read):
    reader = read()
    reader.page.get_by_label("Region", exact=True).select_option("Global")
    reader.settle().page.get_by_label("Ranks", exact=True).select_option("1")
    assert fragment_of(reader.settle()) == {"region": "Global", "ranks": "1"}
    assert_figures(reader, work.report("--region", "Global", "--rank", 1), region="Global", ranks=1)
    assert "Rank 0" not in reader.click("Timeline").page.text_content("figure")

    report = work.report()
    name = next(row["name"] for row in report["functions"] if row["kind"] == "code" and row["file"])
    reader.go(view="hotspots").click(name)
    for form in ("Lines", "Top-down", "Flame graph"):
        assert name in reader.click(form).page.locator(".picked").first.text_content()
    for figures, key in [("Exclusive", "self_s"), ("Inclusive", "total_s")]:
        reader.click("Ranks").click(figures)
        assert f"{figures} CPU time of {name}" in reader.text()
        assert_shows(
            named(reader.table("spread"), name)["mean"], named(report["functions"], name)[key] / 4
        )
    reader.page.reload()
    assert name in reader.settle().text(".chip")
    reader.page.keyboard.press("Escape")
    assert "function" not in fragment_of(reader.settle())
    reader.page.go_back()
    assert name in reader.settle().text(".chip")

    reader.go(view="ranks", metric="Time by state")
    most = max(row["mpi_s"] for row in report["threads"])
    assert_shows(named(reader.table("spread"), "MPI")["most"], most)
    reader.go(view="ranks", unit="percent")
    assert sum(float(row["mean"][:-1]) for row in reader.table("spread")) == pytest.approx(
        100, abs=2
    )
    assert report["findings"]
    for place, finding in enumerate(report["findings"]):
        reader.go(view="summary").page.locator(".evidence").nth(place).click()
        assert fragment_of(reader.settle())["view"] != "summary"
        assert fragment_of(reader).get("function") == finding["function"]


@pytest.mark.untimed
def test_sorting_searching_and_the_keyboard(work, hybrid, read):
    reader, functions = read("report", "profile", "functions"), work.report()["functions"]
    reader.page.get_by_role("link", name="Total", exact=True).focus()
    reader.page.keyboard.press("Enter")
    assert reader.settle().assert_table(
        "functions", sorted(functions, key=lambda row: -round(row["total_s"], 9))
    )
    reader.page.keyboard.press("Enter")
    assert reader.settle().text('[aria-sort="ascending"]').startswith("Total")
    reader.page.get_by_label("Search").press_sequentially("mpi_b")
    assert [row["name"] for row in reader.table("functions")] == ["MPI_Barrier"]
    assert [row["name"] for row in reader.click("Top-down").table("top_down")][-1] == "MPI_Barrier"
    colours = [
        reader.click(theme).page.evaluate("getComputedStyle(document.body).color")
        for theme in ("Dark", "Light")
    ]
    assert colours[0] != colours[1]
    assert (
        read(color_scheme="dark").page.evaluate("getComputedStyle(document.body).color")
        == colours[0]
    )


@pytest.mark.untimed
def test_the_timeline_zooms(work, hybrid, read):
    reader, report = read("report", "profile", "timeline", "--rank", 1), work.report("--rank", 1)
    box = reader.page.locator("figure svg").bounding_box()
    left = reader.page.locator("figure svg > path").first.evaluate(
        "p => p.parentNode.querySelector('.grid').getAttribute('x1')"
    )
    step = (box["width"] - float(left)) / 64
    reader.page.mouse.move(box["x"] + float(left) + 40.5 * step, box["y"] + 155)
    first = next(row for row in report["timeline"] if row["bucket"] == 40)
    tip = dict(line.split(": ") for line in reader.text("#tip").splitlines()[1:])
    assert reader.text("#tip").startswith("Rank 1, thread 0")
    assert_shows(tip.get("MPI", "0%"), first["mpi_s"] / first["length_s"])
    reader.page.mouse.down()
    reader.page.mouse.move(box["x"] + float(left) + 47.5 * step, box["y"] + 155)
    reader.page.mouse.up()
    assert fragment_of(reader.settle()).items() >= {"from": "40", "to": "48"}.items()
    assert fragment_of(reader.click("Time: zoom out")).items() >= {"from": "36", "to": "52"}.items()


def saved_chart(reader):
    with reader.page.expect_download() as download:
        reader.page.locator(".save").first.click()
    return ElementTree.parse(download.value.path()).getroot()


@pytest.mark.untimed
def test_a_dot_shows_its_figures_and_source(work, joined, read):
    reader, rows = read("report", "profile", "roofline"), work.report()["roofline"]
    row = next(row for row in rows if row["kind"] == "loop" and row["function"] == "multiply")
    reader.page.locator(f'a.dot[aria-label^="{row["name"]}"]').focus()
    reader.page.keyboard.press("Enter")
    assert row["name"] in reader.settle().text("aside h3")
    for key in ("gflops", "intensity", "headroom"):
        assert_shows(reader.text(f'aside [data-key="{key}"]'), row[key])
    assert reader.text('tr.target [data-key="line"]') == str(row["line"])
    assert reader.page.locator("tr.target .bracket.first").count()
    words = " ".join(saved_chart(reader).itertext())
    assert all(word in words for word in ("DRAM", "GFLOPS", "Function"))


@pytest.mark.untimed
def test_names_stay_text(work, build, read):
    program = shutil.copy(build("guest.c", "gcc", "-s"), work / HOSTILE.replace("/", "|"))
    work.run("eaves", "run", "--tag", f"note={HOSTILE}", program, "burn", 0.2)
    work.run("python3", "-c", RENAME, HOSTILE)
    shown = HOSTILE.replace("\x1b", "\\x1b")
    reader = read()
    assert shown in reader.text(".command")
    for view in VIEWS:
        reader.click(view)
    reader.go(view="hotspots").click(shown).click("Ranks")
    assert (reader.text(".chip span"), fragment_of(reader)["function"]) == (shown, shown)
    assert shown[-20:] in " ".join(saved_chart(reader).itertext())
    reader.go(view="summary", region=HOSTILE, function=HOSTILE)
    assert reader.page.locator("img").count() == 0
    assert shown in [
        row["name"] for row in read("compare", "profile", "profile").table("functions")
    ]
    for command in (
        ["compare", "profile", "profile"],
        ["check", "profile", f"functions[{HOSTILE}].self_s>0"],
    ):
        assert "\x1b" not in work.run("eaves", *command).stdout


RENAME = """import sqlite3, sys
with sqlite3.connect("profile.eaves") as result:
    result.execute("UPDATE functions SET name = ? WHERE name LIKE '%+0x%'", sys.argv[1:])"""


@pytest.mark.parametrize(("ranks", "threads"), [(200, 1), (70, 60)])
@pytest.mark.untimed
def test_many_ranks_are_folded_and_the_page_says_so(work, read, ranks, threads):
    work.run("eaves", "run", "true")
    work.run(
        "python3",
        shutil.copy(ROOT / "bench/generate.py", work.folder),
        "profile.eaves",
        ranks,
        threads,
        600 if threads == 1 else 60,
    )
    reader = read()
    assert "in blocks" in reader.text("footer")
    assert ("4200 threads share 70 lanes" in reader.text("footer")) == (threads > 1)
    options = reader.page.get_by_label("Ranks", exact=True).locator("option").all_inner_texts()
    block = next(option for option in options if "-" in option)
    assert "5" in options
    report = work.report("--rank", block)
    assert reader.go(view="hotspots", ranks=block).assert_table("functions", report["functions"])
    assert (f"keeps 400 of {len(report['functions'])} rows" in reader.text()) == (threads == 1)
    assert "--rank 17" in reader.go(view="timeline", ranks=17).text(".notice")
    assert reader.page.locator("svg image").count() == 1
    assert (
        reader.click("Lanes: zoom in").click("Lanes: zoom in").page.locator("svg image").count()
        == 0
    )
    hottest = reader.go(view="ranks").table("spread")
    busiest = next(row for row in hottest if row["name"].startswith("model::"))
    assert busiest["on"] in ("Rank 5", "Rank 102", "Rank 199")


@pytest.mark.untimed
def test_comparisons(work, build, read):
    program = build("phases.c", "gcc", "-fopenmp")
    work.run("mkdir", "-p", "runs/heat")
    for place, threads in enumerate([1, 2, 4, 4]):
        command = [
            "-o",
            f"runs/heat/{place}",
            "--tag",
            f"commit={place}",
            program,
            "solve=0.05",
            "rest=0.2",
        ]
        work.run("eaves", "run", *command, OMP_NUM_THREADS=str(threads))
    found = json.loads(work.run("eaves", "compare", "runs", "--format", "json").stdout)
    reader = read("compare", "runs")
    lines = reader.page.locator('[data-table="scaling"] td[data-key]')
    cells = lines.evaluate_all(
        "all => all.map(cell => [cell.dataset.key, cell.cellIndex, cell.textContent])"
    )
    assert {"speedup", "global_efficiency"} <= {key for key, *_ in cells}
    for key, column, text in cells:
        assert_shows(text, flat(found["scaling"][column - 1])[key])
    assert "Ideal" in " ".join(saved_chart(reader).itertext())
    history = sorted(found["history"], key=lambda row: (row["threads"], -int(row["label"][-1])))
    assert reader.click("History").assert_table("history", history)
    assert reader.click("Runs").assert_table("runs", found["runs"])
    assert "eaves compare BEFORE AFTER" in reader.click("Changes").text(".empty")
    two = ["compare", "runs/heat/2.eaves", "runs/heat/3.eaves"]
    found = json.loads(work.run("eaves", *two, "--format", "json").stdout)
    reader = read(*two)
    for name in ("regions", "functions", "loops", "efficiencies"):
        assert reader.assert_table(name, found[name])


@pytest.mark.untimed
def test_the_devices_lanes_and_tables(work, opencl, read):
    work.run("eaves", "run", opencl(), "imbalance")
    reader, report = read("report", "profile", "kernels"), work.report()
    assert reader.text("nav [aria-current]") == "GPUs"
    for name in ["gpus", "launches", "gpu_calls"]:
        assert reader.assert_table(name, report[name])
    assert [(row["name"], row["calls"]) for row in reader.table("kernels")] == [
        ("relax", "20"),
        ("smooth", "10"),
    ]
    lanes = reader.page.get_by_role("group", name="GPU timeline")
    assert "GPU 1" in lanes.text_content()
    box = lanes.bounding_box()
    lanes.hover(position={"x": box["width"] - 60, "y": box["height"] - 10})
    assert "Kernels: " in reader.text()
    assert "GPU runtime" in reader.go(view="hotspots", show="flame").text()
    assert_figures(reader, report)
