"""A marker on the main thread, around a product that OpenBLAS's threads share."""

import sys

import numpy
import pylikwid

matrix = numpy.ones((2000, 2000), sys.argv[1])


@pylikwid.profile(region_name="product")
def multiply():
    return matrix @ matrix


pylikwid.markerinit()
pylikwid.markerthreadinit()
multiply()
print(pylikwid.markergetregion("product")[::3], pylikwid.markerstopregion("product") < 0)
pylikwid.markerclose()
