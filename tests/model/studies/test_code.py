import numpy as np
import pytest

from netgames.agents.errors import InputError
from netgames.model.studies.code import fingerprint

SOURCE = """
import numpy as np
WEIGHTS = np.ones(2)
BENEFIT = 1.0

def half(x):
    return x / 2 if x < 1e9 else half(x / 2)

def cost(s, z, curvature=1.0):
    return half(curvature * s * s) - BENEFIT * WEIGHTS[0] * s

class Rule:
    def update(self, turn):
        return cost(turn, 0)
"""


def defined(source):
    names = {"__name__": "theirs"}
    exec(source, names)
    return names


@pytest.mark.parametrize("name", ["cost", "Rule"])
@pytest.mark.parametrize(
    "edit",
    [
        ("- BEN", "+ BEN"),
        ("T = 1.0", "T = 2.0"),
        ("x / 2 if", "x / 3 if"),
        ("e=1.0", "e=3.0"),
        ("ones", "zeros"),
    ],
)
def test_an_edit_changes_the_fingerprint_and_a_comment_does_not(name, edit):
    original = fingerprint(defined(SOURCE)[name])
    assert fingerprint(defined(f"# a note\n{SOURCE}")[name]) == original
    assert fingerprint(defined(SOURCE.replace(*edit))[name]) != original


def test_a_study_of_a_python_function_resumes_until_it_is_edited(small, quick, played, tmp_path):
    def study(height):
        network = {"kind": "graphon", "players": 10, "function": lambda x, y: height + 0 * x * y}
        return quick(small, {"seed": [1]}, network=network, out=tmp_path)

    assert np.isfinite([study(0.5)["regret"], study(0.5)["regret"]]).all()
    assert len(played) == 1
    with pytest.raises(InputError, match=r"network\.function is"):
        study(0.6)
