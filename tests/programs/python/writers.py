"""Writes from more lines than any cache of paths has ways, all at one depth of the native stack."""

import os

SOURCE = "def write_{0}():\n    for _ in range({0}):\n        os.write(file, b'x')\n"
file = os.open("written", os.O_WRONLY | os.O_CREAT)
for _ in range(3):
    for number in range(10, 40):
        space = {"os": os, "file": file}
        exec(compile(SOURCE.format(number), "<made>", "exec"), space)
        space.pop(f"write_{number}")()
