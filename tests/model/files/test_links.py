"""The rules for direction and weights, against a plain dictionary of pairs."""

from collections import Counter

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from netgames.agents.errors import InputError

records = st.lists(st.tuples(*[st.sampled_from("abcd")] * 2, st.integers(1, 3)), max_size=8)


@given(records, st.booleans(), st.booleans(), st.booleans())
def test_rules_match_a_count_by_hand(read, edges, rows, weighted, both_ways, reverse):
    rows = rows + [(v, u, w) for u, v, w in rows if both_ways]
    pairs = Counter()
    for u, v, weight in rows:
        if u != v:
            pair = (v, u) if reverse else (u, v)
            pairs[pair] = pairs[pair] + weight if weighted else 1
    assume(pairs)
    once = all((v, u) not in pairs for u, v in pairs)
    equal = all(pairs[v, u] == weight for (u, v), weight in pairs.items())
    expected = {tuple(sorted(p)): w for p, w in pairs.items()} if once or equal else pairs

    text = "source,target,weight\n" + "".join(f"{u},{v},{w}\n" for u, v, w in rows)
    network = read(text, reverse=reverse, weight=None if weighted else "none")
    assert edges(network) == expected
    assert network.weights.has_canonical_format
    summary = network.summary()
    assert summary["directed"] == (not once and not equal)
    assert summary["nodes"] == len({id for row in rows for id in row[:2]})
    assert (summary["edges"], summary["total_weight"]) == (len(expected), sum(expected.values()))
    assert summary["self_loops"] == sum(u == v for u, v, _ in rows)


def test_the_user_can_state_the_direction(read, edges):
    assert edges(read("from,to\na,b\n", directed=True)) == {("a", "b"): 1}
    assert edges(read("from,to\na,b\n", directed=True, reverse=True)) == {("b", "a"): 1}
    text = "from,to,weight\na,b,2\nb,a,3\nb,c,1\n"
    assert edges(read(text, directed=False)) == {("a", "b"): 5, ("b", "c"): 1}
    assert edges(read(text, directed=False, both_ways="mean")) == {("a", "b"): 2.5, ("b", "c"): 1}
    assert edges(read("from,to,weight\na,b,2\nb,a,2\n", directed=False)) == {("a", "b"): 2}


def test_probabilities_line_up_with_the_weights(read):
    network = read(
        "from,to,weight,p\nc,a,1,0.1\na,b,2,0.2\nb,c,0,0.3\na,b,2,0.2\n", probability="p"
    )
    assert dict(zip(network.weights.data, network.probabilities, strict=True)) == {1: 0.1, 4: 0.2}
    assert len(network.probabilities) == 4
    assert read("from,to,probability\na,b,0.5\nb,a,0.25\n").directed
    with pytest.raises(InputError, match="'a' to 'b' is given two different probabilities"):
        read("from,to,probability\na,b,0.5\na,b,0.25\n")


def test_the_description_tells_what_was_dropped(read):
    network = read("Title\nfrom,to,weight\na,b,1000\na,b,0.5\nc,c,1\nb,d,0\n")
    assert network.describe() == (
        "4 nodes (2 without edges), 1 undirected edge, total weight 1,000.5; 1 self-loop dropped; "
        "1 repeated edge merged; 1 edge of weight 0 dropped; 1 title or comment line skipped"
    )
