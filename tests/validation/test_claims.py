import numpy as np
import pytest

from lgpsvm.results.estimates import claim_of
from lgpsvm.validation.metrics import Scorecard


@pytest.mark.parametrize(
    "size, wrong, claim",
    [
        (10, 0, "too_few_samples"),
        (10, 4, "too_few_samples"),
        (40, 2, "better_than_chance"),
        (100, 48, "no_better_than_chance"),
    ],
)
def test_what_a_score_supports(size, wrong, claim):
    rows = np.arange(size)
    card = Scorecard(["A", "B"], rows % 2, (rows + (rows < wrong)) % 2, rows, None, (0.5, 0.5))
    assert claim_of(card.metrics(), 0.5) == claim
