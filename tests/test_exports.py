"""Folded stacks, pprof and Perfetto, read with the schemas that their makers publish."""

import collections
import gzip
import itertools
import re
import shutil
import subprocess

import pytest
from google.protobuf import descriptor_pb2, message_factory
from harness import mpirun, named, one_line_error
from perfetto.protos.perfetto.trace import perfetto_trace_pb2

pytestmark = pytest.mark.untimed

PPROF_SCHEMA = "/usr/share/gocode/src/github.com/google/pprof/proto"


@pytest.fixture
def report(hybrid):
    return hybrid[1]


def strictly(message, data):
    """A field that the schema lacks, or that has another type there, would be kept as unknown."""
    message.ParseFromString(data)
    size = message.ByteSize()
    message.DiscardUnknownFields()
    assert message.ByteSize() == size
    return message


def read_pprof(path):
    command = ["protoc", f"-I{PPROF_SCHEMA}", "profile.proto", "-o/dev/stdout"]
    schema = descriptor_pb2.FileDescriptorSet.FromString(subprocess.check_output(command))
    profile = message_factory.GetMessages(schema.file)["perftools.profiles.Profile"]()
    return strictly(profile, gzip.decompress(path.read_bytes()))


def assert_self_times(times, report):
    expected = collections.Counter()
    for row in report["functions"]:
        expected[row["name"]] += row["self_s"]
    assert {name: times[name] for name in expected} == pytest.approx(dict(expected), abs=1e-4)
    assert sum(times.values()) == pytest.approx(report["run"]["cpu_s"], abs=1e-4)


def test_folded_stacks(work, report):
    for options in ([], ["--rank", "1", "--region", "Global"]):
        times = collections.Counter()
        lines = work.run(
            "eaves", "export", "profile", "--to", "folded", *options
        ).stdout.splitlines()
        for line in lines:
            stack, count = re.fullmatch(r"([^;]+(?:;[^;]+)*) ([1-9]\d*)", line).groups()
            times[stack.split(";")[-1]] += int(count) / 1e6
        assert_self_times(times, work.report(*options))
        assert any(line.startswith("main;") for line in lines)


def test_a_name_cannot_break_a_folded_line(work, build):
    shutil.copy(build("guest.c", "gcc", "-s"), work / "a;b\nc 7")
    work.profile("./a;b\nc 7", "burn", 0.1)
    text = work.run("eaves", "export", "profile", "--to", "folded").stdout
    assert "a:b\\x0ac 7+0x" in text
    assert all(re.fullmatch(r".+ \d+", line) for line in text.splitlines())


def test_pprof(work, report):
    work.run("eaves", "export", "profile", "--to", "pprof", "-o", "cpu.pb.gz")
    profile = read_pprof(work / "cpu.pb.gz")
    texts = profile.string_table
    assert texts[0] == ""
    assert [(texts[t.type], texts[t.unit]) for t in profile.sample_type] == [
        ("samples", "count"),
        ("cpu", "nanoseconds"),
        ("wall", "nanoseconds"),
    ]
    assert texts[profile.default_sample_type] == "cpu"
    wall = sum(sample.value[2] for sample in profile.sample) / 1e9
    tree = work.report("top-down", "--wall")["top_down"]
    assert wall == pytest.approx(sum(row["self_s"] for row in tree), rel=1e-3)
    tables = [profile.mapping, profile.location, profile.function]
    mappings, locations, functions = by_id = [{row.id: row for row in rows} for rows in tables]
    assert all(
        0 not in ids and len(ids) == len(rows) for ids, rows in zip(by_id, tables, strict=True)
    )
    assert all(mappings[location.mapping_id].has_functions for location in profile.location)
    assert texts[profile.mapping[0].filename].endswith("/imbalance")
    times, of_ranks, under_main = collections.Counter(), collections.Counter(), 0
    for sample in profile.sample:
        names = [
            texts[functions[locations[i].line[0].function_id].name] for i in sample.location_id
        ]
        labels = {texts[label.key]: label.num for label in sample.label if label.num_unit}
        times[names[0]] += sample.value[1] / 1e9
        of_ranks[labels.get("rank")] += sample.value[1] / 1e9
        under_main += sample.value[1] / 1e9 * ("main" in names)
    assert_self_times(times, report)
    assert under_main == pytest.approx(named(report["functions"], "main")["total_s"])
    assert of_ranks[0] == pytest.approx(work.report("--rank", 0)["run"]["cpu_s"])
    assert sum(sample.value[0] for sample in profile.sample) == report["run"]["samples"]
    assert profile.duration_nanos / 1e9 == pytest.approx(report["run"]["elapsed_s"])


def read_trace(path):
    """Returns each track's descriptor, and its events with their times."""
    tracks, events = {}, collections.defaultdict(list)
    for packet in strictly(perfetto_trace_pb2.Trace(), path.read_bytes()).packet:
        assert packet.trusted_packet_sequence_id
        if packet.HasField("track_descriptor"):
            track = packet.track_descriptor
            assert track.uuid not in tracks
            assert track.HasField("process") or track.parent_uuid in tracks
            tracks[track.uuid] = track
        else:
            event = packet.track_event
            assert tracks[event.track_uuid].HasField("counter") == (
                event.type == event.TYPE_COUNTER
            )
            events[event.track_uuid].append((packet.timestamp / 1e9, event))
    return tracks, events


def test_perfetto(work, report):
    work.run("eaves", "export", "profile", "--to", "perfetto", "-o", "run.pftrace")
    tracks, events = read_trace(work / "run.pftrace")
    in_mpi, globals_ = 0, []
    for uuid, own in events.items():
        assert [time for time, _ in own] == sorted(time for time, _ in own)
        steps = list(itertools.pairwise(own))
        if tracks[uuid].name.startswith("MPI calls"):
            continue
        if not tracks[uuid].HasField("counter"):
            assert [event.type for _, event in own] == [1, 2] * (len(own) // 2)
            globals_ += [
                end - start for (start, event), (end, _) in steps if event.name == "Global"
            ]
        elif tracks[uuid].name.endswith(": MPI"):
            in_mpi += sum(
                (end - start) * e.double_counter_value / 100 for (start, e), (end, _) in steps
            )
    assert in_mpi == pytest.approx(sum(row["mpi_s"] for row in report["timeline"]), rel=0.01)
    assert sorted(globals_) == pytest.approx(
        sorted(row["elapsed_s"] for row in report["ranks"]), abs=1e-6
    )
    names = [track.process.process_name for track in tracks.values() if track.HasField("process")]
    assert sorted(name[:17] for name in names) == ["rank 0: imbalance", "rank 1: imbalance"]


def test_perfetto_has_single_calls_and_their_messages(work, build):
    program = build("waiting/wave.c", "mpicc.mpich", "-w")
    _, report = work.profile(*mpirun("mpich", 2), program, 10)
    work.run("eaves", "export", "profile", "--to", "perfetto", "-o", "run.pftrace")
    tracks, events = read_trace(work / "run.pftrace")
    slices, flows = collections.defaultdict(list), collections.defaultdict(list)
    for uuid in (uuid for uuid in events if tracks[uuid].name.startswith("MPI calls")):
        assert [time for time, _ in events[uuid]] == sorted(time for time, _ in events[uuid])
        open_slices = []
        for time, event in events[uuid]:
            for flow in event.flow_ids_old:
                flows[flow].append((time, event.name))
            if event.type == event.TYPE_SLICE_BEGIN:
                open_slices.append((time, event.name))
            elif event.type == event.TYPE_SLICE_END:
                start, name = open_slices.pop()
                slices[name].append(time - start)
        assert open_slices == []
    waits = slices["MPI_Waitall"]
    assert len(waits) == 20
    assert sum(waits) == pytest.approx(named(report["mpi"], "MPI_Waitall")["time_s"], rel=1e-3)
    assert slices["Waits for rank 1 (late_sender)"]
    ends = [[name for _, name in sorted(flow)] for flow in flows.values()]
    assert ends == [["MPI_Isend", "8 bytes arrive"]] * 20


@pytest.mark.parametrize(
    "command",
    [
        "report profile --format html",
        "report profile --format json",
        "export profile --to perfetto",
        "export profile --to talp",
        "compare profile profile --format html",
    ],
)
def test_a_failed_write_leaves_no_half_file(work, report, command):
    work.run("sh", "-c", "echo earlier > old.json")
    before = set(work.folder.iterdir())
    for name in ("old.json", "new.json"):
        finished = work.run("sh", "-c", f"ulimit -f 1; exec eaves {command} -o {name}", check=False)
        one_line_error(finished, 1, name, "too large")
    assert set(work.folder.iterdir()) == before
    assert (work / "old.json").read_text() == "earlier\n"
    one_line_error(work.run("eaves", *command.split(), "-o", "/dev/full", check=False), 1, "space")


def test_options_that_do_not_apply(work):
    for words, cause in [
        (["pprof"], "-o"),
        (["perfetto", "-o", "x", "--region", "a"], "--region is not for"),
        (["folded", "--metrics", "TIME"], "--metrics is not for"),
    ]:
        one_line_error(work.run("eaves", "export", "x", "--to", *words, check=False), 2, cause)
