"""Both sides of the speed example. SLOWDOWN=3 plants a break: the same answers, for three times the work."""

import math
import os

SLOWDOWN = int(os.environ.get("SLOWDOWN", "1"))


class Primes:
    def count(self, below: int) -> int:
        for _ in range(SLOWDOWN):
            found = sum(all(n % divisor for divisor in range(2, math.isqrt(n) + 1)) for n in range(2, below))
        return found
