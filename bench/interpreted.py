"""Pure Python: arithmetic, calls, dictionaries and strings."""


def weigh(number: int) -> int:
    return number * number % 7


def main() -> None:
    total, seen = 0, {}
    for number in range(4_000_000):
        total += weigh(number)
        seen[number & 1023] = str(total)
    print(total, len(seen))


main()
