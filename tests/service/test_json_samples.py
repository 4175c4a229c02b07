"""The fast path for JSON agrees with the general parser, and both with Python's own."""

import json

import numpy as np
import pytest
from tests.service.cohort import mutations

from lgpsvm.errors import DataError
from lgpsvm.limits import DEFAULT_LIMITS
from lgpsvm_service.intake import plain_json
from lgpsvm_service.intake.json_body import parse_small
from lgpsvm_service.schemas import PredictFields

NUMBERS = [0, -3, 2**63, 5e-324, 1.7e308, *np.random.default_rng(0).lognormal(0, 9, 5).tolist()]
BODY = {
    "genes": [7157, "TP53"],
    "samples": [{"id": 1, "label": "Müller 腫瘍", "values": NUMBERS}, {"values": [1.5]}],
    "model": {"a": 1},
}
ODD = [
    b'{"samples": [{"values": [1], "values": [2]}]}',
    b'{"samples": [{"values": [1]}], "samples": [{"values": [2]}]}',
    b'{"samples": [{"values": [[1], [2]]}]}',
    b'{"samples": {"values": [1]}}',
    b'{"samples": [{"id": "[", "values": []}]}',
    b'{"samples": [{"values": [1]}], "model\\u0000": 1, "model": 2}',
    b'{"samples": [{"values": [100000000000000000000000000]}]}',
]


def parse(text):
    return parse_small(text, PredictFields, DEFAULT_LIMITS, 16)


def outcome(text):
    """The samples, or None if the body or an option's name is refused."""
    try:
        body = parse(text)
    except DataError:
        return None
    if not body.options.keys() <= PredictFields.model_fields.keys():
        return None
    samples = [(each.id, each.label, each.group, list(each.values)) for each in body.samples]
    return body.genes, samples, body.options


def test_both_parsers_give_the_same_samples_or_both_refuse(monkeypatch):
    whole = json.dumps(BODY, ensure_ascii=False).encode()
    quick = {text: outcome(text) for text in (whole, *ODD, *mutations(whole, 3000))}
    assert quick[whole][1][0] == ("1", "Müller 腫瘍", None, NUMBERS)
    monkeypatch.setattr(plain_json, "_parser", None)
    for text, found in quick.items():
        assert found == outcome(text), text
        if found:
            sent = [list(map(float, each["values"])) for each in json.loads(text)["samples"]]
            assert [sample[3] for sample in found[1]] == sent


def test_plain_lists_take_the_fast_path_and_outlive_the_next_parse():
    pytest.importorskip("simdjson")
    first, second = (parse(b'{"samples": [{"values": [%d]}]}' % n) for n in (1, 2))
    assert [body.samples[0].values.tolist() for body in (first, second)] == [[1.0], [2.0]]
