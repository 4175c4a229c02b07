import numpy as np
import pytest
from tests.svm import oracles

from lgpsvm.svm.space import COLUMNS, Parameters, Space
from lgpsvm.svm.swarm import SPEED_LIMIT, optimise


def searched(space, parameters):
    return {name: getattr(parameters, name) for name in space.names}


def flown(fitness, **options):
    visited = []

    def score(positions, _):
        visited.append(positions.copy())
        return fitness(positions)

    rng = np.random.default_rng(0)
    return *optimise(score, 3, particles=30, iterations=50, rng=rng, **options), np.array(visited)


def test_the_swarm_finds_a_peak_within_the_cube_and_the_speed_limit():
    peak = np.array([0.2, 0.9, 0.5])
    best, history, visited = flown(lambda at: -np.linalg.norm(at - peak, axis=1))
    np.testing.assert_allclose(best, peak, atol=0.03)
    assert len(history) == 50
    assert history == sorted(history)
    assert 0 <= visited.min() <= visited.max() <= 1
    assert np.abs(np.diff(visited, axis=0)).max() <= SPEED_LIMIT + 1e-12


def test_it_stops_at_a_perfect_score():
    assert flown(lambda at: (at[:, 0] > 0.5) * 1.0)[1] == [1.0]


def test_it_stops_when_it_stalls_and_keeps_a_start_that_nothing_beats():
    start = np.array([0.1, 0.2, 0.3])
    best, history, _ = flown(lambda at: np.full(len(at), 0.5), starts=start[None], patience=3)
    assert history == [0.5] * 4
    np.testing.assert_array_equal(best, start)


def test_the_default_space_is_the_papers():
    assert [Space(kernel).particles for kernel in oracles.KERNELS] == [10, 20, 40, 80]
    positions = np.r_[np.random.default_rng(0).random((4000, 8)), np.zeros((1, 8)), np.ones((1, 8))]
    table = Space("lgp").table(positions)
    ranges = {
        name: (column.min(), column.max()) for name, column in zip(COLUMNS, table.T, strict=True)
    }
    assert ranges["C"] == (2**-5, 2**15)
    assert ranges["gamma"] == ranges["eta"] == (2**-15, 2**3)
    assert ranges["delta"] == (0, 5)
    assert table[:, 1:4].min() > 0
    np.testing.assert_allclose(table[:, 1:4].sum(axis=1), 1)
    degrees, counts = np.unique(table[:, 7], return_counts=True)
    assert degrees.tolist() == [2, 3, 4, 5]
    np.testing.assert_allclose(counts, 1000, rtol=0.1)


@pytest.mark.parametrize("kernel", oracles.KERNELS)
def test_parameters_lead_back_to_their_position(kernel):
    space = Space(kernel)
    for p in oracles.draw(kernel, 30):
        again = space.parameters(space.position(p))
        assert searched(space, again) == pytest.approx(searched(space, p), rel=1e-9)


def test_a_range_may_be_a_single_value_and_a_start_may_lie_outside():
    space = Space("polynomial", log2_c=(0, 2), delta=(1, 1), degree=(3, 3))
    p = space.parameters(space.position(Parameters("polynomial", C=100, eta=0.5, delta=4)))
    assert searched(space, p) == pytest.approx({"C": 4, "eta": 0.5, "delta": 1, "degree": 3})


@pytest.mark.parametrize(
    "bad", [{"kernel": "rbf"}, {"C": 0}, {"gamma": -1}, {"eta": np.nan}, {"degree": 8}]
)
def test_impossible_parameters_are_refused(bad):
    with pytest.raises(ValueError, match="must be"):
        Parameters(**bad)
