"""The HTML report, in Debian's Chromium."""

import re
import shutil
from urllib.parse import parse_qs

import pytest
from browsing import (
    HOSTILE,
    READ_TABLE,
    Reader,
    assert_explained,
    assert_nothing_is_cut_or_empty,
    assert_shows,
    flat,
    run_unmeasured,
    saved_chart,
)
from harness import ROOT, mpirun, named, needs_counting

TABS = {
    "hybrid": "Summary Hotspots Timeline Ranks MPI Waits OpenMP Source",
    "killed": "Summary Hotspots Timeline Threads Events Timers Source",
    "serial": "Summary Hotspots Timeline Threads",
    "counted": "Summary Hotspots Timeline Threads Source",
    "instrumented": "Summary Hotspots Timeline Threads Regions Events Timers Source",
    "advised": "Summary Hotspots Timeline Threads Roofline Advice Source",
    "unmeasured": "Summary",
}


@pytest.fixture
def killed(work, build):
    hooked = build("timers.c", "gcc", "-finstrument-functions")
    script = f"{build('guest.c')} burn 0.1; exec {hooked} killed"
    work.run("eaves", "run", "-g", "CPU_TIME,PAPI_BR_MSP", "sh", "-c", script, check=False)


@pytest.fixture
def serial(work, build):
    work.run("eaves", "run", "--no-source", build("guest.c", "gcc", "-s"), "burn", 0.1)


@pytest.fixture
def counted(work, build):
    work.run("eaves", "run", "--count", build("timers.c"), "tree", 22)


@pytest.fixture
def instrumented(work):
    shutil.copy(ROOT / "tests/results/version-3.eaves", work / "profile.eaves")


@pytest.fixture
def advised(verified_run):
    verified_run(name="profile.eaves")


@pytest.fixture
def unmeasured(work, build):
    run_unmeasured(work, build, "profile")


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
    parts = {key for key in region if key.startswith("time.") and region[key]} - {"time.total_s"}
    if region["time.computing_s"] is not None:
        parts -= {"time.useful_s"}
    efficiencies = {
        key
        for key, value in region.items()
        if key.startswith("efficiency.") and value is not None and "balance_" not in key
    }
    is_lone = region["threads"] == 1 and len(efficiencies) == 2
    shown = efficiencies if len(efficiencies) > 1 and not is_lone else set()
    assert figures.keys() == parts | shown
    assert assert_explained(reader, "efficiency") == len(shown)
    for key, text in figures.items():
        assert_shows(text, region[key])
    first = [row for row in report["counters"] if row["region"] == report["counters"][0]["region"]]
    expected = report | {
        "counters": first,
        "lines": report["lines"] if any(row["line"] for row in report["lines"]) else [],
        "regions": report["regions"] if "Regions" in reader.tabs() else [],
    }
    for state, tables in [
        ({"view": "hotspots"}, ["functions"]),
        ({"view": "hotspots", "show": "lines"}, ["lines"]),
        ({"view": "hotspots", "show": "modules"}, ["modules"]),
        ({"view": "mpi"}, ["mpi", "sizes"]),
        ({"view": "waits"}, ["critical_path"]),
        ({"view": "openmp"}, ["openmp"]),
        ({"view": "regions"}, ["regions"]),
        ({"view": "timeline"}, ["threads", "causes"]),
        ({"view": "io"}, ["files", "io"]),
        ({"view": "locks"}, ["locks", "false_sharing"]),
        ({"view": "memory"}, ["memory"]),
        ({"view": "ranks"}, ["ranks"]),
        ({"view": "events"}, ["counters"]),
        ({"view": "timers"}, ["user_events"]),
        ({"view": "roofline"}, ["roofline"]),
        ({"view": "advice"}, ["advice", "cache"]),
    ]:
        reader.go(**state, **selection)
        for name in tables:
            assert bool(reader.assert_table(name, expected[name])) == bool(expected[name]), name
    reader.go(view="source", **selection)
    assert bool(reader.assert_table("source", report["source"])) == bool(report["source"])
    reader.go(view="hotspots", show="top-down", **selection)
    while (closed := reader.page.locator('[aria-expanded="false"]')).count():
        closed.first.dispatch_event("click")
    assert bool(reader.assert_table("top_down", report["top_down"])) == bool(report["top_down"])


@pytest.mark.parametrize(
    "run", [pytest.param(run, marks=[needs_counting] if run == "counted" else []) for run in TABS]
)
@pytest.mark.untimed
def test_a_run_has_only_its_own_views_with_the_jsons_numbers(request, work, read, run):
    request.getfixturevalue(run)
    reader, report = read(), work.report()
    # Whether a run has these depends on what its libraries do, and on chance.
    by_chance = {"I/O": ["files"], "Locks": ["locks"], "Memory": ["memory", "resident"]}
    assert [tab for tab in reader.tabs() if tab not in by_chance] == TABS[run].split()
    for tab, tables in by_chance.items():
        assert (tab in reader.tabs()) == any(report[table] for table in tables)
    assert ("when the run ended" in reader.text()) == (run == "killed")
    assert_nothing_is_cut_or_empty(reader)
    reader.go(view="hotspots", show="flame", loops="on", root="x", function="none", region="none")
    assert_figures(reader, report)


@pytest.mark.untimed
def test_a_link_to_a_missing_view_says_why(work, serial, read):
    reader = read("report", "profile", "dependences")
    assert reader.text("nav [aria-current]") == "Summary"
    assert re.match(r"There is no Advice view here\. .*eaves advise", reader.text(".notice"))
    for view in ["MPI", "OpenMP", "GPUs", "Regions", "Events", "Timers", "Roofline", "Source"]:
        reader.go(view=view.lower())
        assert re.match(rf"There is no {view} view here\. \w+ \w+", reader.text(".notice"))
        assert reader.text("h1") == work.report()["run"]["verdict"]
    for unknown in ["nowhere", "constructor"]:
        assert reader.go(view=unknown).text("nav [aria-current]") == "Summary"
        assert reader.texts(".notice") == []


@pytest.mark.untimed
def test_a_selection_has_only_its_own_views(instrumented, read):
    reader = read("report", "profile", "source")
    assert reader.text("nav [aria-current]") == "Source"
    reader.page.get_by_label("Region", exact=True).select_option("step[1]")
    assert "Source" not in reader.settle().tabs()
    assert "Regions" in reader.tabs()
    assert reader.text(".notice").startswith("There is no Source view here.")
    reader.page.get_by_label("Region", exact=True).select_option("")
    assert reader.settle().text("nav [aria-current]") == "Source"


@pytest.mark.untimed
def test_only_hardware_is_called_a_counter(instrumented, read):
    reader = read()
    assert "PAPI_FP_INS" in reader.click("Events").text()
    for view in reader.each_view():
        # The program's own source may say what it likes.
        reader.page.locator(".code").evaluate_all("all => all.forEach(each => each.remove())")
        for line in reader.text().lower().splitlines():
            assert "hardware counter" in line or not re.search(r"\bcounters?\b", line), view


@pytest.mark.untimed
def test_the_menu_of_regions_stands_above_the_first_group(work, linked, read):
    groups = ["-g", "SYSTEM", "-g", "task-clock"]
    work.run("eaves", "run", *groups, linked("regions.c"), "shapes")
    reader = read("report", "profile", "counters")
    cards = reader.page.locator('.card:has([data-table="counters"])').all()
    assert [card.get_by_label("Of region").count() for card in cards] == [1, 0]


def colours_in(reader, selector):
    return reader.page.locator(selector).evaluate_all(
        """all => Object.fromEntries(all.map(each =>
            [each.innerText.split("\\n")[0], each.querySelector(".swatch").style.background]))"""
    )


@pytest.mark.untimed
def test_a_finding_leads_to_the_wall_time_of_the_call_that_blocks(work, build, read):
    work.profile(build("planted/naps.c"))
    reader = read()
    reader.page.locator("a.evidence").first.click()
    reader.settle()
    while (closed := reader.page.locator('[aria-expanded="false"]')).count():
        closed.first.dispatch_event("click")
    assert reader.assert_table("top_down", work.report("top-down", "--wall")["top_down"])
    assert "throttle" in reader.go(view="hotspots", show="flame", time="wall").text("figure")
    assert "throttle" not in reader.go(view="hotspots", show="flame").text("figure")


@pytest.mark.untimed
@pytest.mark.parametrize("name", ["mutex.c", "small_writes.c", "leak.c"])
def test_locks_files_and_memory_have_the_jsons_numbers(work, build, read, name):
    _, report = work.profile(build(f"planted/{name}"))
    reader = read()
    assert_nothing_is_cut_or_empty(reader)
    assert_figures(reader, report)


@pytest.mark.untimed
def test_a_state_has_one_name_and_one_colour(work, hybrid, read):
    reader = read()
    split = colours_in(reader, '[data-table="time"] th')
    lanes = colours_in(reader.go(view="timeline"), ".legend li")
    bars = colours_in(reader.go(view="ranks", metric="Time by state"), ".legend li")
    assert {"Computing", "MPI", "OpenMP wait", "Idle"} <= bars.keys()
    assert bars.items() <= lanes.items()
    assert (split["Computing"], split["In MPI"]) == (lanes["Computing"], lanes["MPI"])
    assert len(set(lanes.values())) == len(lanes)
    assert len(set(split.values())) == len(split)


@pytest.mark.untimed
def test_a_kind_of_function_that_the_flame_graph_does_not_know(work, browser, advised):
    page = work.run("eaves", "report", "profile", "--format", "html").stdout
    start, _, texts = page.partition('id="texts">')
    assert '"code"' in texts
    (work / "page.html").write_text(start + 'id="texts">' + texts.replace('"code"', '"new"'))
    reader = Reader(browser, work / "page.html").go(view="hotspots", show="flame")
    assert reader.texts(".legend li") == ["Other"]
    assert "recurrence" in reader.page.text_content("figure")
    reader.page.close()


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
        assert row["evidence"].replace("`", "") in reader.text(".verdict")
        gain = re.search(r"would run (\S+) as fast \((\S+) to (\S+)\)", reader.text(".verdict"))
        assert bool(gain) == (row["speedup"] is not None)
        for place, key in enumerate(["speedup", "speedup_low", "speedup_high"] if gain else [], 1):
            assert_shows(gain[place], row[key])
        assert "for (" in reader.text(".advised .target")
        for name in ["dependences", "accesses", "offload"]:
            own = [each for each in report[name] if each["name"] == row["loop"]]
            assert bool(reader.assert_table(name, own)) == bool(own)


def fragment_of(reader):
    return {key: value for key, (value,) in parse_qs(reader.page.url.partition("#")[2]).items()}


@pytest.mark.untimed
def test_one_selection_drives_every_view(work, hybrid, read):
    reader = read()
    reader.page.get_by_label("Region", exact=True).select_option("Global")
    reader.settle().page.get_by_label("Ranks", exact=True).select_option("1")
    assert fragment_of(reader.settle()) == {"region": "Global", "ranks": "1"}
    assert_figures(reader, work.report("--region", "Global", "--rank", 1), region="Global", ranks=1)
    lanes = reader.click("Timeline").page.text_content("figure")
    assert re.findall(r"Rank \d", lanes) == ["Rank 1", "Rank 1"]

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
        assert reader.settle().text("nav [aria-current]") != "Summary"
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
    assert reader.assert_table(
        "functions", sorted(functions, key=lambda row: round(row["total_s"], 9))
    )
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
def test_dragging_on_the_timeline_cuts_the_hotspots(work, build, read):
    _, whole = work.profile(build("stages.c", "gcc", "-fopenmp", "-lm"))
    reader, step = read("report", "profile", "timeline"), whole["run"]["elapsed_s"] / 64
    reader.go(view="timeline", **{"from": 40, "to": 64})
    cut = work.report("--from", 40 * step)
    assert reader.page.evaluate(READ_TABLE, "stretch")[0]["name"] == cut["functions"][0]["name"]
    reader.click("Hotspots")
    shown = reader.page.evaluate(READ_TABLE, "functions")
    assert "set_up" not in [row["name"] for row in shown]
    for name in ["solve", "relax"]:
        for key in ["self_s", "total_s"]:
            assert_shows(named(shown, name)[key], named(cut["functions"], name)[key])
    for form in ["lines", "modules", "top-down", "bottom-up", "flame"]:
        assert "set_up" not in reader.go(view="hotspots", show=form, **{"from": 40}).text()
    assert "cuts only Hotspots and Source" in reader.go(view="summary", **{"from": 40}).text()
    reader.go(view="source").page.locator("details.assembly summary", has_text="relax").click()
    assert "mulsd" in reader.text()


def test_the_timeline_zooms(work, hybrid, read):
    reader, report = read("report", "profile", "timeline", "--rank", 1), work.report("--rank", 1)
    box = reader.page.locator('svg[aria-label="Timeline"]').bounding_box()
    left = reader.page.locator("figure svg > path").first.evaluate(
        "p => p.parentNode.querySelector('.grid').getAttribute('x1')"
    )
    step = (box["width"] - float(left)) / 64
    steps = [row for row in report["timeline"] if row["thread"] == report["timeline"][0]["thread"]]
    for row in (max(steps, key=lambda row: row["mpi_s"]), min(steps, key=lambda row: row["mpi_s"])):
        reader.page.mouse.move(
            box["x"] + float(left) + (row["bucket"] + 0.5) * step, box["y"] + 155
        )
        tip = dict(line.split(": ") for line in reader.text("#tip").splitlines()[1:])
        assert reader.text("#tip").startswith("Rank 1, thread 0")
        assert_shows(tip.get("MPI", "0%"), row["mpi_s"] / row["length_s"])
    reader.page.mouse.move(box["x"] + float(left) + 40.5 * step, box["y"] + 155)
    reader.page.mouse.down()
    reader.page.mouse.move(box["x"] + float(left) + 47.5 * step, box["y"] + 155)
    reader.page.mouse.up()
    assert fragment_of(reader.settle()).items() >= {"from": "40", "to": "48"}.items()
    assert fragment_of(reader.click("Time: zoom out")).items() >= {"from": "36", "to": "52"}.items()


@pytest.mark.untimed
def test_a_dot_shows_its_figures_and_source(work, advised, read):
    reader, rows = read("report", "profile", "roofline"), work.report()["roofline"]
    row = next(row for row in rows if row["kind"] == "loop" and row["function"] == "dot")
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
    for view in reader.each_view():
        assert reader.page.locator("img").count() == 0, view
    reader.go(view="hotspots").click(shown).click("Threads")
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
    assert ("between nodes" in reader.text('[data-table="efficiency"]')) == (ranks > 128)
    assert assert_explained(reader, "efficiency") == len(reader.table("efficiency"))
    assert "in blocks" in reader.text("footer")
    assert ("4200 threads share 70 lanes" in reader.text("footer")) == (threads > 1)
    options = reader.page.get_by_label("Ranks", exact=True).locator("option").all_inner_texts()
    block = next(option for option in options if "-" in option)
    assert "5" in options
    report = work.report("--rank", block)
    assert reader.go(view="hotspots", ranks=block).assert_table("functions", report["functions"])
    assert (f"keeps 400 of {len(report['functions'])} rows" in reader.text()) == (threads == 1)
    assert "--rank 17" in reader.go(view="timeline", ranks=17).text(".notice")
    maps = [
        reader.go(view="timeline", state=state).page.locator("svg image").get_attribute("href")
        for state in ("gpu", "useful", "mpi")
    ]
    assert maps[0] == maps[1] != maps[2], "the run has no GPU, so that map falls back"
    assert (
        reader.click("Lanes: zoom in").click("Lanes: zoom in").page.locator("svg image").count()
        == 0
    )
    hottest = reader.go(view="ranks").table("spread")
    busiest = next(row for row in hottest if row["name"].startswith("model::"))
    assert busiest["on"] in ("Rank 5", "Rank 102", "Rank 199")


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


@pytest.mark.untimed
def test_the_matrix_the_waits_and_single_calls(work, build, read):
    program = build("waiting/wave.c", "mpicc.openmpi", "-w")
    _, report = work.profile(*mpirun("openmpi", 4), program, 20, 0.005, "sleep")
    reader = read("report", "profile").go(view="mpi")
    cells = reader.page.locator("[data-pair]")
    pairs = sorted(cell.get_attribute("data-pair") for cell in cells.all())
    assert pairs == sorted(f"{x['from']} {x['to']}" for x in report["messages"])
    cells.first.hover()
    assert "20 messages\n160 B" in reader.text("#tip")

    first = reader.go(view="waits").table("waits")[0]
    assert (first["name"], first["cause"].split()[0], first["cause_rank"]) == (
        "MPI_Waitall",
        "refine",
        "2",
    )
    assert_shows(first["time_s"], report["waits"][0]["time_s"])

    chart = '[aria-label="MPI calls"]'
    assert reader.go(view="timeline").page.locator(f"{chart} .message").count() == 120
    reader.page.locator("a.window").first.click()
    assert 0 < reader.settle().page.locator(f"{chart} .message").count() < 60
    names = reader.page.locator(f"{chart} text").all_text_contents()
    assert {"refine", "MPI_Waitall"} <= set(names)
