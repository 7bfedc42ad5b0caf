"""Reads the CSV of `eaves perfctr -O`."""

import csv


def number(cell):
    try:
        return float(cell)
    except ValueError:
        return None if cell == "-" else cell


def read_tables(text):
    """By the title's words, such as ("Region a", "Group 1 Raw"): each row's cells, by its label."""
    tables, rows = {}, {}
    for record in csv.reader(text.splitlines()):
        cells = [cell for cell in record if cell]
        if cells[0] in ("TABLE", "STRUCT"):
            rows = {}
            if cells[0] == "TABLE":
                tables[tuple(cells[1:-2])] = rows
        else:
            has_counter = "Event" in rows or cells[0] == "Event"
            rows[cells[0]] = [number(cell) for cell in cells[2 if has_counter else 1 :]]
    return tables


def single_flops(raw):
    """For each column: the events of FLOPS_SP, weighted by their lanes."""
    lanes = {"SCALAR": 1, "128B_PACKED": 4, "256B_PACKED": 8, "512B_PACKED": 16}
    rows = [[n * v for v in raw[f"FP_ARITH_INST_RETIRED_{w}_SINGLE"]] for w, n in lanes.items()]
    return [sum(column) for column in zip(*rows, strict=True)]
