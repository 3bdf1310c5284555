import numpy as np
import pandas as pd
import pytest

from netgames.agents import InputError, LinearQuadratic
from netgames.agents.roster import Roster


def benefits(value, dimension=1):
    return LinearQuadratic(benefit=value).bind(Roster([7, 3, 5], dimension)).benefit.tolist()


@pytest.mark.parametrize(
    "value",
    [
        [1, 2, 1],
        np.array([1, 2, 1]),
        {3: 2, "*": 1},
        pd.Series([1, 2, 1]),
        pd.Series({3: 2, 5: 1, 7: 1}),
        pd.Series({"3": 2, "5": 1, "7": 1}),
        pd.DataFrame({"benefit": [2, 1, 1]}, index=["3", "5", "7"]),
    ],
)
def test_a_value_for_each_player_goes_by_id_if_it_has_ids(value):
    assert benefits(value) == [1, 2, 1]


def test_vectors_for_all_or_for_each():
    assert benefits([1, 2], 2) == [[1, 2]] * 3
    assert benefits([1, 2, 3], 2) == [[1, 1], [2, 2], [3, 3]]
    assert benefits([[1, 2, 3]], 3) == [[1, 2, 3]] * 3
    assert benefits({"*": [0, 0], 5: [1, 2]}, 2) == [[0, 0], [0, 0], [1, 2]]


def test_a_list_that_could_run_over_players_or_components_is_refused():
    with pytest.raises(InputError, match=r"game\.benefit: .* could mean either"):
        benefits([1, 2, 3], 3)
