"""The options drop_classes and rename_classes."""

from lgpsvm.dataset import Dataset
from lgpsvm.errors import DataError, quote, quote_some
from lgpsvm.notes import Note
from lgpsvm.options import ReadOptions
from lgpsvm.spelling import class_key, clean_classes


def relabelled(dataset: Dataset, options: ReadOptions) -> Dataset:
    """Renames all classes at once. A class is dropped by its old name or by its new one."""
    if not dataset.labels or not (options.drop_classes or options.rename_classes):
        return dataset
    classes = {class_key(label): label for label in sorted(set(dataset.labels) - {""})}
    renames = _renames(options.rename_classes or [], classes)
    notes = list(dataset.notes)
    labels = clean_classes([renames.get(old, old) for old in dataset.labels], "Labels", notes)
    if renames:
        pairs = [f"{old} to {new}" for old, new in renames.items()]
        notes.append(Note(f"Classes renamed: {quote_some(pairs)}.", "classes"))

    dropped = {class_key(name): name for name in options.drop_classes or [] if class_key(name)}
    present = classes.keys() | set(map(class_key, renames.values()))
    if unknown := [name for key, name in dropped.items() if key not in present]:
        raise _no_such_class("drop_classes", unknown[0], classes)
    pairs_of_names = list(zip(dataset.labels, labels, strict=True))
    kept = {pair: dropped.keys().isdisjoint(map(class_key, pair)) for pair in set(pairs_of_names)}
    keep = [row for row, pair in enumerate(pairs_of_names) if kept[pair]]
    if len(keep) == len(labels):
        return dataset.changed(labels=labels, notes=notes)
    if not any(labels[row] for row in keep):
        raise DataError("drop_classes leaves no class. Drop fewer.")
    names, count = quote_some(list(dropped.values())), len(labels) - len(keep)
    notes.append(Note(f"Samples left out with the classes {names}: {count:,}.", "classes"))
    return dataset.changed(labels=labels, notes=notes).take(keep)


def _renames(pairs: list[str], classes: dict[str, str]) -> dict[str, str]:
    renames: dict[str, str] = {}
    for pair in filter(str.strip, pairs):
        # A class can hold an equals sign, as stage>=3 does.
        splits = [(pair[:at], pair[at + 1 :].strip()) for at, c in enumerate(pair) if c == "="]
        if not splits:
            raise DataError(f"rename_classes takes old=new, not {quote(pair)}.")
        known = [(classes[class_key(old)], new) for old, new in splits if class_key(old) in classes]
        if not known:
            raise _no_such_class("rename_classes", splits[0][0], classes)
        old, new = known[-1]
        if not class_key(new):
            raise DataError(
                f"rename_classes gives {quote(old)} no name. Use drop_classes for that."
            )
        if renames.setdefault(old, new) != new:
            raise DataError(f"rename_classes gives {quote(old)} two new names. Keep one.")
    return renames


def _no_such_class(option: str, name: str, classes: dict[str, str]) -> DataError:
    return DataError(
        f"There is no class {quote(name)}, which {option} names. "
        f"The classes are {quote_some(list(classes.values()), 12)}."
    )
