"""The command in a report, run in a shell, makes the same model again."""

import os
import subprocess
from dataclasses import replace
from pathlib import Path

from tests.report import made_up
from tests.report.cohorts import cohort, save
from tests.servers import LGPSVM

import lgpsvm
from lgpsvm.report.reproduce import python_call, shell_command

QUICK = {"particles": 2, "iterations": 1, "validation": "none"}


def remade(model, folder):
    environment = os.environ | {"PATH": str(Path(LGPSVM).parent)}
    command = shell_command(model)
    subprocess.run(command, shell=True, cwd=folder, env=environment, check=True)
    return lgpsvm.load_model(folder / "model.joblib")


def test_several_cohorts_with_labels_files_a_gene_map_and_lists(tmp_path):
    sizes, data, labels = {"a, early": 6, "a late": 6, "b": 10, "it's odd": 3}, [], []
    for seed in range(2):
        part = cohort(sizes, seed=seed)
        part = replace(part, samples=[f"lab{seed}-{name}" for name in part.samples])
        patients = [f"p{seed}-{row // 2}" for row in range(25)]
        data.append(save(part, tmp_path / f"lab {seed}.csv", patient=patients))
        rows = (f'{s},"{label}"\n' for s, label in zip(part.samples, part.labels, strict=True))
        labels.append(tmp_path / f"-labels {seed}.csv")
        labels[-1].write_text("sample,label\n" + "".join(rows))
    gene_map = tmp_path / "map.csv"
    gene_map.write_text("id,symbol\n" + "".join(f"g{k},GENE{k}\n" for k in range(60)))
    dataset = lgpsvm.read_dataset(
        data,
        labels,
        gene_map=gene_map,
        drop_classes=["it's odd"],
        rename_classes={"a, early": "a", "a late": "a"},
    )
    model = lgpsvm.train(dataset, max_genes=10, **QUICK)
    assert model.classes == ["a", "b"]
    assert remade(model, tmp_path).identity == model.identity


def test_an_adapted_model_and_its_shareable_form(tmp_path):
    sizes = {"a": 15, "b": 15}
    parent = lgpsvm.train(cohort(sizes), name="parent", **QUICK)
    parent.save(tmp_path / "parent.joblib")
    lab = lgpsvm.read_dataset(save(cohort(sizes, seed=1), tmp_path / "lab.csv"))
    model = parent.adapt(lab, name="our lab")
    assert remade(model, tmp_path).identity == model.identity
    names = {"parent": parent, "dataset": lab}
    exec(python_call(model.shareable()), names)
    assert names["model"].identity == model.shareable().identity


def test_a_pattern_that_stands_for_many_files_is_expanded(tmp_path):
    for name in ("my S1.sf", "my S2.sf", "labels.csv"):
        (tmp_path / name).touch()
    command = shell_command(made_up.card(source={"data": "my S*.sf"}))
    printed = subprocess.check_output(f"printf '%s|' {command}", shell=True, cwd=tmp_path)
    assert printed.startswith(b"lgpsvm|train|my S1.sf|my S2.sf|--recipe|")
