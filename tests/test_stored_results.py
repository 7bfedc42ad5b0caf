"""A result of each released format keeps opening, with the figures that it had."""

import json
import shutil

import pytest
from harness import ROOT, one_line_error


def assert_holds(found, expected):
    """Later versions may add keys and rows."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_holds(found[key], value)
    elif isinstance(expected, list):
        for row, value in zip(found[: len(expected)], expected, strict=True):
            assert_holds(row, value)
    else:
        assert found == pytest.approx(expected)


@pytest.mark.parametrize("version", ["3", "3-advice", "3-hybrid", "3-gpu", "3-pools"])
def test_a_released_format(work, version):
    stored = ROOT / f"tests/results/version-{version}.eaves"
    shutil.copy(stored, work / "profile.eaves")
    assert_holds(work.report(), json.loads(stored.with_suffix(".json").read_text()))
    assert (work / "profile.eaves").read_bytes() == stored.read_bytes()


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("DROP TABLE samples", "damaged"),
        ("ALTER TABLE samples DROP COLUMN cpu", "damaged"),
        ("PRAGMA user_version = 2", "no release"),
    ],
)
def test_an_old_result_that_lacks_something_is_not_read_as_zeros(work, edited_run, script, words):
    one_line_error(work.run("eaves", "report", edited_run(script), check=False), 1, words)


def test_a_pooled_rank_of_format_3_names_its_pool(work):
    shutil.copy(ROOT / "tests/results/version-3-pools.eaves", work / "profile.eaves")
    inside = next(row["rank"] for row in work.report()["ranks"] if row["cpu_s"] is None)
    alone = work.report("--rank", inside)
    assert (alone["functions"], alone["run"]["cpu_s"]) == ([], None)
    assert alone["warning_codes"][0] == "part_of_pool"
    assert "too_short" not in [finding["kind"] for finding in alone["findings"]]
    pool = alone["warnings"][0].split("--rank ")[1].split()[0]
    assert work.report("--rank", pool)["functions"]
