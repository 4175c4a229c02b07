"""Several datasets become one, over the union of their genes."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain, combinations
from typing import Any

import numpy as np

from lgpsvm.arrays import Floats
from lgpsvm.cleaning.samples import patient_in_barcode
from lgpsvm.dataset import Dataset
from lgpsvm.errors import DataError, quote, quote_some
from lgpsvm.genes.matching import GeneIndex, Match
from lgpsvm.io.size import check_matrix
from lgpsvm.io.source import errors_about
from lgpsvm.limits import Limits
from lgpsvm.notes import Note, kind_of, without
from lgpsvm.options import ReadOptions
from lgpsvm.spelling import class_key, clean_classes, is_off

_ACCESSION = re.compile(
    r"(GSM|[SED]R[RXS]|SAM[NED]\w?)\d{4}|(TCGA|GTEX|TARGET|ACH|MB)[-._]\w", re.I
)
_FEWEST_NAMESAKES, _MOST_COMPARED, _GENES_COMPARED = 6, 60, 2000


def is_accession(name: str) -> bool:
    """Whether an id means the same sample or patient in every study, which S1 does not."""
    return _ACCESSION.match(name) is not None


def stack(
    parts: dict[str, Dataset], known: GeneIndex | None, limits: Limits, notes: list[str]
) -> tuple[Floats, list[str], dict[str, dict[str, str]]]:
    """The parts' values one under another, with NaN where one lacks a gene, and the genes.

    A gene is named as the model names it, or else as the first part that has it does. The third
    result is the genes' descriptions.
    """
    genes: dict[str, int] = {}
    layouts: list[tuple[list[str], Match, list[int]]] = []
    descriptions: dict[str, dict[str, str]] = {}
    for name, part in parts.items():
        if layouts and part.genes == layouts[-1][0]:
            layouts.append(layouts[-1])
            continue
        with errors_about(name):
            match, names = _match(part, known, list(genes))
        if match.ways.total() > match.ways["name"]:
            whose = "the model's" if known else "those before it"
            notes.append(Note(f"{quote(name)}: genes matched to {whose}: {match.how()}.", "joined"))
        layouts.append((part.genes, match, [genes.setdefault(gene, len(genes)) for gene in names]))
        for heading, texts in part.descriptions.items():
            descriptions[heading] = texts | descriptions.get(heading, {})
    count = sum(len(part.samples) for part in parts.values())
    check_matrix(count, len(genes), limits)
    values, start = np.full((count, len(genes)), np.nan), 0
    for part, (_, match, places) in zip(parts.values(), layouts, strict=True):
        values[start : start + len(part.samples), places] = match.merged(part.values)
        start += len(part.samples)
    return values, list(genes), descriptions


def _match(part: Dataset, known: GeneIndex | None, earlier: list[str]) -> tuple[Match, list[str]]:
    """The part's columns for each gene, and those genes' names."""
    if known:
        match = known.require(part.genes)
        return match, [known.genes[gene] for gene in match.columns]
    match = GeneIndex(earlier).find(part.genes)
    if earlier and not match.columns:
        raise DataError(
            f"It shares no gene with the data before it. It has ids such as "
            f"{quote_some(part.genes, 3)}; the other has {quote_some(earlier, 3)}. "
            f"Send a gene_map that translates one kind into the other."
        )
    names, used = [earlier[gene] for gene in match.columns], set(chain(*match.columns.values()))
    rest = [column for column in range(len(part.genes)) if column not in used]
    match.columns |= {len(earlier) + new: [column] for new, column in enumerate(rest)}
    return match, names + [part.genes[column] for column in rest]


def join_cohorts(
    parts: dict[str, Dataset],
    options: ReadOptions,
    known: GeneIndex | None,
    limits: Limits,
    *,
    shared_ids: bool,
) -> Dataset:
    """Each named cohort becomes a batch, and its values stay on their own scale.

    With `shared_ids`, one labels file covers them, so an id means the same patient in all.
    """
    notes = _notes_of(parts)
    values, genes, descriptions = stack(parts, known, limits, notes)
    everywhere = np.ones(len(genes), bool)
    blocks = np.split(values, np.cumsum([len(part.samples) for part in parts.values()])[:-1])
    for block in blocks:
        everywhere &= ~np.isnan(np.fmax.reduce(block, axis=0))
    sizes = quote_some([f"{name}: {len(part.samples):,}" for name, part in parts.items()], 8)
    text = f"Cohorts joined, with their samples: {sizes}. Genes in every one: {everywhere.sum():,}."
    notes.append(Note(text, "joined"))

    samples, renamed = _apart({name: part.samples for name, part in parts.items()})
    if renamed:
        text = f"Sample ids that are in several cohorts get their cohort's name: {len(renamed):,}."
        notes.append(Note(text, "joined"))
    headings = dict.fromkeys(heading for part in parts.values() for heading in part.fields)
    measures = {part.measure for part in parts.values()}
    state = {
        "samples": samples,
        "genes": genes,
        "labels": _labels(parts, notes),
        "groups": None
        if is_off(options.group_column)
        else _groups(parts, blocks, shared_ids, notes),
        **({} if is_off(options.batch_column) else _batches(parts, options, shared_ids)),
        "fields": {
            heading: [cell for p in parts.values() for cell in _cells(p, p.fields.get(heading))]
            for heading in headings
        },
        "descriptions": descriptions,
        "measure": measures.pop() if len(measures) == 1 else None,
    }
    return Dataset.restore(values, state | {"notes": notes}).recounted()


def _notes_of(parts: dict[str, Dataset]) -> list[str]:
    """Each cohort's notes under its name, but those that all have just once."""
    times = Counter(note for part in parts.values() for note in set(part.notes))
    notes = [
        note if times[note] == len(parts) else Note(f"{quote(name)}: {note}", kind_of(note))
        for name, part in parts.items()
        for note in without(part.notes, "missing", "matching")
    ]
    return list(dict.fromkeys(notes))


def _labels(parts: dict[str, Dataset], notes: list[str]) -> list[str] | None:
    classes = [set(map(class_key, set(p.labels))) - {""} for p in parts.values() if p.labels]
    if not classes:
        return None
    times = Counter(chain(*classes))
    if len(classes) > 1 and any(len(own) > 1 and {times[c] for c in own} == {1} for own in classes):
        text = "A cohort shares no class with the others. If names differ, use rename_classes."
        notes.append(Note(text, "class_names"))
    cells = [label for part in parts.values() for label in _cells(part, part.labels)]
    return clean_classes(cells, "Labels", notes)


def _groups(
    parts: dict[str, Dataset], blocks: list[Floats], shared_ids: bool, notes: list[str]
) -> list[str] | None:
    """A patient can recur in another cohort, but P1 in two studies is usually two people."""
    patients = {
        name: part.groups or [patient_in_barcode(each) or each for each in part.samples]
        for name, part in parts.items()
    }
    cohorts = zip(patients.values(), blocks, strict=True)
    same = {name for pair in combinations(cohorts, 2) for name in _true_namesakes(*pair)}
    groups, split = _apart(patients, lambda name: shared_ids or name in same or is_accession(name))
    if named := [g for g in split if any(g in (p.groups or ()) for p in parts.values())][:3]:
        text = (
            f"Patient ids such as {quote_some(named)} are taken for different people in each "
            f"cohort. If they are the same people, give their ids in one shared labels file."
        )
        notes.append(Note(text, "groups"))
    own = sum(len(set(each)) for each in patients.values())
    if recurring := own - len(set(groups)):
        text = f"Patients who recur in another cohort stay in one fold: {recurring:,}."
        notes.append(Note(text, "groups"))
    return groups if recurring or any(part.groups for part in parts.values()) else None


def _true_namesakes(*cohorts: tuple[list[str], Floats]) -> list[str]:
    """The ids that two cohorts share, if the profiles show that they name the same people.

    They do if most are more like their namesake than like anyone else, as counts and TPM are.
    """
    (first, one), (second, other) = cohorts
    shared = sorted(set(first).intersection(second))
    if len(shared) < _FEWEST_NAMESAKES:
        return []
    rows = [[ids.index(name) for name in shared[:_MOST_COMPARED]] for ids in (first, second)]
    both = np.stack([one[rows[0]], other[rows[1]]])
    both = both[:, :, ~np.isnan(both).any(axis=(0, 1))]
    ranks = both[:, :, :: both.shape[2] // _GENES_COMPARED + 1].argsort().argsort().astype(float)
    ranks -= ranks.mean(axis=1, keepdims=True)
    likeness = ranks[0] @ ranks[1].T / (np.linalg.norm(ranks[1], axis=1) + 1)
    found = np.count_nonzero(likeness.argmax(axis=1) == np.arange(len(likeness)))
    return shared if found > max(len(likeness) / 2, _FEWEST_NAMESAKES - 1) else []


def _batches(parts: dict[str, Dataset], options: ReadOptions, shared_ids: bool) -> dict[str, Any]:
    """A batch field that is named takes the cohorts' place. Any other divides its own cohort."""
    if options.batch_column:
        own = {name: part.batches or [name] * len(part.samples) for name, part in parts.items()}
        return {"batches": _apart(own, kept=lambda _: shared_ids)[0]}
    cohorts = [name for name, part in parts.items() for _ in part.samples]
    cells = [batch for part in parts.values() for batch in _cells(part, part.batches)]
    batches = [f"{name}:{b}" if b else name for name, b in zip(cohorts, cells, strict=True)]
    return {"batches": batches, "cohorts": cohorts if any(cells) else None}


def _apart(
    ids: dict[str, list[str]], kept: Callable[[str], bool] = lambda _: False
) -> tuple[list[str], list[str]]:
    """All ids, and those that two cohorts use and so have their cohort's name put before them."""
    times = Counter(name for own in ids.values() for name in dict.fromkeys(own))
    split = {name: None for name, count in times.items() if count > 1 and not kept(name)}
    every = [f"{c}:{name}" if name in split else name for c, own in ids.items() for name in own]
    return every, list(split)


def _cells(part: Dataset, cells: Sequence[str] | None) -> Sequence[str]:
    return cells or [""] * len(part.samples)
