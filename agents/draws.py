"""Counter-based randomness: every draw is a pure function of where it is used.

A *key* is 64 random bits. `derive(key, i)` is the key's i-th child, so a seed has replicas, a
replica has rounds, a round has streams and a stream has agents. Nothing is consumed, and so
results cannot depend on threads, on the order of work or on what is recorded.

The ufunc calls wrap around silently in Python, as `*` and `+` do in compiled code.
"""

from typing import Any

import numpy as np

from .compiled import equation

type Key = Any
"""An `np.uint64`, or an array of them."""

# The streams of a round.
ATTENDANCE, SENDERS, SAMPLES, EXPLORATION = range(4)

BLOCK = 32
"""Normal variates are made this many at a time."""

# SplitMix64's constants (Steele, Lea and Flood 2014).
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_FIRST = np.uint64(0xBF58476D1CE4E5B9)
_SECOND = np.uint64(0x94D049BB133111EB)


def replica_keys(seed: int, replicas: range) -> np.ndarray:
    """The key of each replica of a seeded experiment."""
    root = np.random.SeedSequence(seed).generate_state(1, np.uint64)[0]
    return derive(root, np.arange(replicas.start, replicas.stop))


def generator(seed: int, purpose: str) -> np.random.Generator:
    """A NumPy generator for what is drawn once for an experiment, such as a generated graph."""
    return np.random.default_rng([seed, *purpose.encode()])


@equation
def derive(key: Key, index: Any) -> Key:
    """The key's child number `index`: that output of SplitMix64 when seeded with the key."""
    x = np.add(key, np.multiply(np.uint64(index + 1), _GOLDEN))
    x = np.multiply(x ^ (x >> np.uint64(30)), _FIRST)
    x = np.multiply(x ^ (x >> np.uint64(27)), _SECOND)
    return x ^ (x >> np.uint64(31))


@equation
def pair(first: Key, second: Key, twist: Key = _FIRST) -> Key:
    """A draw for two agents from their keys, and zero for one with itself. Use its high bits.

    It is the same in either order, unless each order has its own `twist`, an odd key. Both inputs
    are random already, so two multiplications are enough to unlink the pairs.
    """
    x = np.multiply(first ^ second, twist)
    return np.multiply(x ^ (x >> np.uint64(32)), _SECOND)


@equation
def uniform(key: Key) -> Any:
    """The key as a number in [0, 1), in steps of 2⁻⁵³."""
    return np.int64(key >> np.uint64(11)) * 2.0**-53


@equation
def exponential(key: Key) -> float:
    """The key as an exponential variate of mean 1.

    This is −log u to 1e-14, by the series for atanh. Unlike the library's logarithm, it lets the
    loop around it vectorise.
    """
    bits = np.float64(1.0 - uniform(key)).view(np.int64)
    exponent = (bits - 0x3FE6A09E667F3BCD) >> 52  # leaves a mantissa between √½ and √2
    mantissa = np.int64(bits - (exponent << 52)).view(np.float64)
    t = (mantissa - 1.0) / (mantissa + 1.0)
    q = t * t
    tail = 1 / 9 + q * (1 / 11 + q * (1 / 13 + q * (1 / 15 + q * (1 / 17))))
    series = 1.0 + q * (1 / 3 + q * (1 / 5 + q * (1 / 7 + q * tail)))
    return -2.0 * t * series - exponent * 0.6931471805599453


@equation
def normal_pair(key: Key) -> tuple[Any, Any]:
    """The key as two independent standard normal variates, by Box and Muller's method.

    The top 40 bits give the radius, which reaches 7.5. The rest give an angle within 45° of the
    diagonal, and a sign for each coordinate. Single precision resolves them far more finely than
    any run could notice, and is faster.
    """
    single, one = np.float32, np.float32(1)
    bits = single(single(np.int64(key >> np.uint64(24)) + 1) * single(2.0**-40)).view(np.int32)
    exponent = np.int32(np.int32(bits - np.int32(0x3F3504F3)) >> 23)  # as in `exponential`
    mantissa = np.int32(bits - (exponent << 23)).view(np.float32)
    t = (mantissa - one) / (mantissa + one)
    radius = np.sqrt(-(t * _series(t * t, _LOGARITHM) + single(exponent) * single(np.log(2))))
    turn = single(np.int32(key & np.uint64(2**22 - 1))) + single(0.5 - 2**21)
    angle = turn * single(np.pi * 2.0**-23)
    sine, cosine = angle * _series(angle * angle, _SINE), _series(angle * angle, _COSINE)
    first, second = radius * (cosine - sine), radius * (cosine + sine)
    signs = np.int32(key >> np.uint64(22) & np.uint64(3))
    return -first if signs & 1 else first, -second if signs & 2 else second


_LOGARITHM, _SINE, _COSINE = (
    tuple(map(np.float32, terms))
    for terms in (
        (2, 2 / 3, 2 / 5, 2 / 7),
        (1, -1 / 6, 1 / 120, -1 / 5040),
        (1, -1 / 2, 1 / 24, -1 / 720 + 1.3e-5),  # the last makes up for the term after it
    )
)


@equation
def _series(x: Any, terms: Any) -> Any:
    return (terms[0] + terms[1] * x) + (terms[2] + terms[3] * x) * (x * x)


@equation
def fill_normals(key: Key, out: np.ndarray, first: int, last: int) -> None:
    """Write the key's standard normal variates number `first` to `last`, in whole blocks."""
    for begin in range(first - first % BLOCK, last, BLOCK):
        for lane in range(BLOCK // 2):
            place = np.uint64(begin + lane)
            out[place], out[place + np.uint64(BLOCK // 2)] = normal_pair(derive(key, begin + lane))
