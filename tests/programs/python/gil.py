"""One thread holds the GIL for long, and another wants it briefly. Prints the second's waiting."""

import threading
import time


def hog():
    for _ in range(25):
        sum(range(1_500_000))  # holds it


def poll():
    waited = 0
    while holder.is_alive():
        began = time.monotonic()
        time.sleep(0.001)  # wants it back
        waited += time.monotonic() - began - 0.001
    print(waited)


holder = threading.Thread(target=hog)
holder.start()
poll()
