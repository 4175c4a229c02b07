"""The quick way to parse samples agrees with pydantic's own parser, whatever the text."""

import json

import numpy as np
import pytest
from tests.service.cohort import mutations

from lgpsvm.errors import DataError
from lgpsvm_service.intake import json_samples
from lgpsvm_service.intake.json_samples import parse_body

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


def outcome(text):
    try:
        body = parse_body(text)
    except DataError as error:
        return str(error)
    samples = [(each.id, each.label, each.group, list(each.values)) for each in body.samples]
    return body.genes, samples, body.model_extra


def test_both_parsers_give_the_same_samples_or_the_same_error(monkeypatch):
    whole = json.dumps(BODY, ensure_ascii=False).encode()
    quick = {text: outcome(text) for text in (whole, *ODD, *mutations(whole, 3000))}
    monkeypatch.setattr(json_samples, "_parser", None)
    for text, found in quick.items():
        assert found == outcome(text), text


def test_plain_lists_take_the_quick_way_and_outlive_the_next_parse():
    pytest.importorskip("simdjson")
    first, second = (parse_body(b'{"samples": [{"values": [%d]}]}' % n) for n in (1, 2))
    assert [body.samples[0].values.tolist() for body in (first, second)] == [[1.0], [2.0]]
