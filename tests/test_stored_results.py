"""A result of each released format keeps opening, with the figures that it had."""

import json
import shutil

import pytest
from harness import ROOT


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


@pytest.mark.parametrize("version", [1, 2, 3, "3-advice"])
def test_a_released_format(work, version):
    stored = ROOT / f"tests/results/version-{version}.eaves"
    shutil.copy(stored, work / "profile.eaves")
    assert_holds(work.report(), json.loads(stored.with_suffix(".json").read_text()))
    assert (work / "profile.eaves").read_bytes() == stored.read_bytes()
