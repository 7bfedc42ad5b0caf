"""TALP's Python interface on libdlb_mpi.so, served by eaves."""

from _dlb import names_for

globals().update(names_for("libdlb_mpi.so"))
