"""Pure Python: arithmetic, calls, dictionaries and strings. Arguments: [ROUNDS [DEPTH]]"""

import sys


def weigh(number: int) -> int:
    return number * number % 7


def main() -> None:
    total, seen = 0, {}
    for number in range(4_000_000):
        total += weigh(number)
        seen[number & 1023] = str(total)
    print(total, len(seen))


rounds, depth = (int(word) for word in [*sys.argv[1:], *["1", "0"][len(sys.argv) - 1 :]])
levels = [f"def level_{level + 1}(): level_{level}()\n" for level in range(depth)]
for _ in range(rounds):
    exec("".join([*levels, f"level_{depth}()"]), {"level_0": main})
