import numpy as np
import pytest

from lgpsvm.algebra import dot_products, median, solve_positive


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("n, count, length", [(1, 1, 1), (5, 7, 33), (8, 4, 2500), (3, 0, 9)])
def test_dot_products_are_right_and_the_same_in_any_batch(dtype, n, count, length):
    left, right = np.split(np.random.default_rng(0).random((n + count, length), dtype), [n])
    together = dot_products(left, right)
    expected = left.astype(np.longdouble) @ right.T
    np.testing.assert_allclose(together, expected, rtol=20 * np.finfo(dtype).eps)
    for row, products in zip(left, together, strict=True):
        assert np.array_equal(dot_products(row[None], right)[0], products)


@pytest.mark.parametrize("size, ridge", [(0, 1), (6, 1), (6, -3)])
def test_a_system_is_solved_even_if_it_is_empty_or_not_positive(size, ridge):
    rng = np.random.default_rng(0)
    rows, right = rng.normal(size=(2, size, 3))
    matrix = rows @ rows.T + ridge * np.eye(size)
    np.testing.assert_allclose(matrix @ solve_positive(matrix, right), right)


@pytest.mark.parametrize("count", [1, 2, 7, 8])
def test_the_median_is_numpys(count):
    values = np.random.default_rng(count).normal(size=count)
    assert median(values) == np.median(values)
