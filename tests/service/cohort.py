"""Small simulated cohorts, as arrays, CSV and JSON, and jobs of a known length."""

import random
from dataclasses import dataclass

import numpy as np

QUICK = {"validation": "none", "particles": 2, "iterations": 2}
# On labels that are pure noise, the paper's swarm never finds a perfect score to stop at.
ENDLESS = {"recipe": "paper", "particles": 1000, "iterations": 1000}


@dataclass
class Cohort:
    ids: list[str]
    genes: list[str]
    labels: list[str]
    values: np.ndarray

    def csv(self, *, labelled=True):
        labels = [[label] if labelled else [] for label in ["label", *self.labels]]
        rows = zip(["sample", *self.ids], labels, [self.genes, *self.values.tolist()], strict=True)
        lines = (",".join([name, *label, *map(str, cells)]) for name, label, cells in rows)
        return ("\n".join(lines) + "\n").encode()

    def files(self, *, labelled=True):
        return {"data": ("cohort.csv", self.csv(labelled=labelled))}

    def json(self, **options):
        rows = zip(self.ids, self.labels, self.values.tolist(), strict=True)
        samples = [{"id": name, "label": label, "values": values} for name, label, values in rows]
        return {"genes": self.genes, "samples": samples, **options}


def cohort(samples=30, genes=60, classes=3, *, effect=3.0, seed=0):
    """Each class raises its own genes. Cohorts of one width share their genes' base levels."""
    base = np.random.default_rng(genes).uniform(4, 12, genes)
    codes = np.arange(samples) % classes
    values = base + np.random.default_rng(seed).normal(0, 0.5, (samples, genes))
    values += effect * (np.arange(genes) % (2 * classes) == codes[:, None])
    return Cohort(
        [f"patient-{seed}-{number}" for number in range(samples)],
        [f"GENE{number}" for number in range(genes)],
        [f"type{code}" for code in codes],
        values.round(3),
    )


def noise(samples=90, genes=40):
    return cohort(samples, genes, effect=0)


def mutations(content, count):
    """Seeded copies of `content`, each damaged in one place."""
    generator = random.Random(0)
    for _ in range(count):
        start = generator.randrange(len(content))
        end = generator.choice([start, start + 1, start + 40, len(content)])
        patch = generator.choice(
            [b"", b'"', b"\n", b",", b"\x00", b"-1e308", generator.randbytes(3)]
        )
        yield content[:start] + patch + content[end:]


def salmon_files(data):
    """A quant.sf for each sample, by its path."""
    head = "Name\tLength\tEffectiveLength\tTPM\tNumReads\n"
    line = "{0}\t1500\t1320.5\t{1}\t{1}\n".format
    return {
        f"{name}/quant.sf": (head + "".join(map(line, data.genes, values))).encode()
        for name, values in zip(data.ids, data.values.tolist(), strict=True)
    }
