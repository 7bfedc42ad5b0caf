"""TALP's Python interface on libdlb.so, served by eaves."""

from _dlb import names_for

globals().update(names_for("libdlb.so"))
