"""The pages of `eaves compare`, in Debian's Chromium."""

import json

import pytest
from browsing import (
    HOSTILE,
    assert_explained,
    assert_nothing_is_cut_or_empty,
    assert_shows,
    flat,
    saved_chart,
)


@pytest.mark.untimed
def test_the_ranking_of_jobs(work, build, edited_run, read):
    work.run("eaves", "run", "--no-source", build("guest.c", "gcc", "-s"), "burn", 0.1)
    (work / "site").mkdir()
    hostile = HOSTILE.replace("'", "''")
    for job, (program, user) in enumerate([("a", "ann"), ("b", "ann"), ("b", "bob")], 1):
        script = f"""UPDATE processes SET name = '{program}'; UPDATE runs SET run_id = {job},
            user = '{user}', account = '{hostile}', allocated_cores = {4 * job}"""
        edited_run(script, f"site/{job}.eaves", work / "profile.eaves")
    (work / "site/bad.eaves").write_text("hello")
    found = json.loads(work.run("eaves", "compare", "site", "--format", "json").stdout)
    reader = read("compare", "site")
    tabs = ["Programs", "Users", "Accounts", "Causes", "Runs", "Left out (1)"]
    assert list(reader.each_view()) == tabs
    assert "site/bad.eaves" in reader.text("main")
    assert "<img src=x" in reader.click("Accounts").text("main")
    assert reader.click("Users").assert_table("ranked", found["users"])
    assert reader.click("Programs").assert_table("ranked", found["programs"])
    assert [row["user"] for row in reader.click("b").table("ranked_runs")] == ["bob", "ann"]
    assert [row["file"] for row in reader.click("ann").table("ranked_runs")] == ["site/2.eaves"]
    assert len(reader.click("Show every program").table("ranked_runs")) == 2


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
    efficiencies = {key for key, *_ in cells if "efficiency" in key or "_scal" in key}
    assert assert_explained(reader, "scaling") == len(efficiencies)
    assert "Ideal" in " ".join(saved_chart(reader).itertext())
    history = sorted(found["history"], key=lambda row: (row["threads"], -int(row["label"][-1])))
    assert reader.click("History").assert_table("history", history)
    assert reader.click("Runs").assert_table("runs", found["runs"])
    assert reader.tabs() == ["Scaling", "History", "Runs"]
    assert "eaves compare BEFORE AFTER" in reader.go(view="changes").text(".notice")
    assert_nothing_is_cut_or_empty(reader)
    two = ["compare", "runs/heat/2.eaves", "runs/heat/3.eaves"]
    found = json.loads(work.run("eaves", *two, "--format", "json").stdout)
    reader = read(*two)
    for name in ("regions", "functions", "loops", "efficiencies"):
        assert reader.assert_table(name, found[name])
    assert assert_explained(reader, "efficiencies") == len(found["efficiencies"])
    assert reader.tabs() == ["Changes", "Runs"]
    assert_nothing_is_cut_or_empty(reader)
