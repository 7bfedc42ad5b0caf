"""Reading TAU's profiles."""

import re
from collections import namedtuple
from xml.etree import ElementTree

ROOT_TIMER = ".TAU application"
Timer = namedtuple("Timer", "calls subroutines exclusive inclusive groups")
Profile = namedtuple("Profile", "metric metadata timers events")
REAL = r"(-?[\d.]+(?:E[+-]\d+)?)"


def read_profile(path):
    """Accepts exactly the form of TAU's own files."""
    first, second, *lines = path.read_text().split("\n")
    count, metric = re.fullmatch(r"(\d+) templated_functions_MULTI_(.+)", first).groups()
    heading, metadata = second.split(" # ", 1)
    assert heading == "# Name Calls Subrs Excl Incl ProfileCalls"
    metadata = {name.text: value.text for name, value in ElementTree.fromstring(metadata)}
    assert next(iter(metadata.items())) == ("Metric Name", metric)
    timers, events = {}, {}
    for line in lines[: int(count)]:
        pattern = rf'"([^"]+)" (\d+) (\d+) {REAL} {REAL} 0 GROUP="([^"]+)" '
        name, *figures, groups = re.fullmatch(pattern, line).groups()
        timers[name] = Timer(*map(float, figures), groups)
    aggregates, *rest, end = lines[int(count) :]
    assert (aggregates, end) == ("0 aggregates", "")
    if rest:
        assert rest[:2] == [
            f"{len(rest) - 2} userevents",
            "# eventname numevents max min mean sumsqr",
        ]
    for line in rest[2:]:
        name, *figures = re.fullmatch(r'"([^"]+)" (\d+)' + f" {REAL}" * 4, line).groups()
        events[name] = tuple(map(float, figures))
    return Profile(metric, metadata, timers, events)


def figures(profile):
    return {name: timer[:4] for name, timer in profile.timers.items()}
