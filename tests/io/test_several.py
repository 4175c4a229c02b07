"""Several files, folders and archives make one dataset."""

import gzip
import io
import random
import tarfile
import zipfile

import numpy as np
import pandas as pd
import pytest
from tests import simulated
from tests.io import pipelines
from tests.io.files import (
    BY_GENE,
    BY_SAMPLE,
    LABELS,
    SAMPLES,
    assert_is_the_cohort,
    read,
    refusal,
    source,
    text,
)

import lgpsvm
from lgpsvm import DataError, read_dataset
from lgpsvm.errors import LimitError
from lgpsvm.io.read import inspect_dataset
from lgpsvm.limits import Limits
from lgpsvm.trainable import check_predictable

SHEET = text([["sample", "state"], *zip(SAMPLES, LABELS, strict=True)])
COUNTS = {sample: [count + n for count in pipelines.COUNTS] for n, sample in enumerate(SAMPLES)}


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(out := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def tarred(files, mode="w:gz"):
    with tarfile.open(fileobj=(out := io.BytesIO()), mode=mode) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(as_bytes(content))
            archive.addfile(member, io.BytesIO(as_bytes(content)))
    return out.getvalue()


def salmon_run(counts=COUNTS):
    files = {"run/README.txt": "Made by salmon.", "__MACOSX/run/._a1": b"\0\5"}
    for sample, own in counts.items():
        files[f"run/{sample}/quant.sf"] = pipelines.salmon(own)
        files[f"run/{sample}/cmd_info.json"] = "{}"
        files[f"run/{sample}/aux_info/ambig_info.tsv"] = "UniqueCount\tAmbigCount\n1\t2\n"
        files[f"run/{sample}/run.txt"] = "finished"
    return files


def in_folder(files, folder):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


def sources(files):
    return [source(content, name) for name, content in files.items()]


@pytest.mark.parametrize("pack", ["zip", "w", "w:gz", "w:bz2", "w:xz", "folder", "parts"])
def test_salmon_folders_make_a_cohort(pack, tmp_path):
    files = salmon_run()
    if pack == "folder":
        data = in_folder(files, tmp_path)
    elif pack == "parts":
        data = sources({name: c for name, c in files.items() if name.endswith((".sf", ".json"))})
    else:
        data = source(zipped(files) if pack == "zip" else tarred(files, pack), "run.packed")
    dataset = read_dataset(data, source(SHEET))
    assert (dataset.samples, dataset.labels, dataset.batches) == (SAMPLES, LABELS, None)
    assert (dataset.values.tolist(), dataset.measure) == (list(COUNTS.values()), "NumReads")
    assert "Files skipped" in dataset.notes[0]


def test_a_hundred_salmon_folders_train_and_predict_as_their_matrix(tmp_path):
    cohort = simulated.cohort((40, 30, 30), genes=24)
    counts = dict(zip(cohort.samples, cohort.values.round().astype(int).tolist(), strict=True))
    frame = pd.DataFrame(counts, pipelines.IDS).sort_index(axis=1)
    labels = dict(zip(cohort.samples, cohort.labels, strict=True))
    (tmp_path / "run.zip").write_bytes(zipped(salmon_run(counts)))
    packed, matrix = (read_dataset(data, labels) for data in (tmp_path / "run.zip", frame))
    assert packed.checksum() == matrix.checksum()
    first, second = (simulated.train(each, validation="none") for each in (packed, matrix))
    assert first.predict(tmp_path / "run.zip") == second.predict(frame)


@pytest.mark.parametrize("labels", [SHEET, SHEET.replace("tumour", "1").replace("normal", "0")])
def test_a_sheet_among_the_files_gives_the_labels(labels):
    expected = [row.split(",")[1] for row in labels.split()[1:]]
    for files in (salmon_run(), {"matrix.csv": text(BY_GENE)}):
        dataset = read(zipped(files | {"design.csv": labels}), labelled=True)
        assert (dataset.samples, dataset.labels) == (SAMPLES, expected)
        assert read(zipped(files | {"design.csv": labels}), labelled=False).samples == SAMPLES


def test_genes_go_before_transcripts_and_lists_may_differ():
    files = {f"{s}.genes.results": pipelines.rsem(COUNTS[s]) for s in SAMPLES}
    files |= {f"{s}.isoforms.results": "transcript_id\tTPM\nENST00000000001\t1\n" for s in SAMPLES}
    header, _, *rows = files["a2.genes.results"].splitlines()
    files["a2.genes.results"] = "\n".join([header, *rows[::-1]])
    expected = np.array(list(COUNTS.values()), float)
    expected[1, 0] = np.nan
    assert np.array_equal(read(zipped(files)).values, expected, equal_nan=True)


def test_samples_whose_headers_agree_are_named_after_their_files():
    files = {f"{s}.csv": f"gene,patient_x\nTP53,{n}\nMYC,2\n" for n, s in enumerate(SAMPLES)}
    assert read_dataset(sources(files)).samples == SAMPLES
    with pytest.raises(DataError, match=r"both named 'quant\.sf'"):
        read_dataset([source(pipelines.salmon(), "quant.sf") for _ in "12"])


@pytest.mark.parametrize("broken", ["", "Name\tLength\n", pipelines.salmon()[:-20]])
def test_a_damaged_sample_is_never_skipped(broken):
    assert "run/b1/quant.sf" in refusal(zipped(salmon_run() | {"run/b1/quant.sf": broken}))


def test_paths_of_one_name_are_known_by_their_folders(tmp_path):
    paths = sorted(in_folder(salmon_run(), tmp_path).rglob("quant.sf"))
    dataset = read_dataset(paths)
    assert (dataset.samples, dataset.source["data"][:12]) == (SAMPLES, "a1/quant.sf\n")
    paths[2].write_text("")
    with pytest.raises(DataError, match=r"^'b1/quant\.sf': "):
        read_dataset(paths)


def test_members_are_never_written_to_their_own_paths(tmp_path, monkeypatch):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    for name in ("../out.csv", str(tmp_path / "out.csv"), "..\\out.csv"):
        for pack in (zipped, tarred):
            assert_is_the_cohort(read(pack({name: text(BY_SAMPLE)})))
    assert [path.name for path in tmp_path.rglob("*")] == ["here"]


def test_a_link_in_a_tar_is_not_followed(tmp_path):
    (tmp_path / "real.csv").write_text(text(BY_SAMPLE))
    (tmp_path / "link.csv").symlink_to(tmp_path / "real.csv")
    with tarfile.open(fileobj=(out := io.BytesIO()), mode="w") as archive:
        archive.add(tmp_path / "link.csv", "link.csv")
    assert "is a link" in refusal(out.getvalue())


def test_a_folder_that_links_to_itself(tmp_path):
    (in_folder({"a.csv": text(BY_SAMPLE)}, tmp_path) / "again").symlink_to(tmp_path)
    assert_is_the_cohort(read_dataset(tmp_path))


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_archives_obey_the_limits(pack):
    with pytest.raises(LimitError, match="limit of 10 files"):
        read(pack(salmon_run()), limits=Limits(files=10))
    with pytest.raises(LimitError, match="limit is 50 values"):
        read(pack(salmon_run()), limits=Limits(values=50))
    with pytest.raises(LimitError, match="unpacks to more than"):
        read(pack({"zeros.csv": bytes(90 << 20)}))


def test_a_tar_header_that_declares_a_huge_name():
    member = tarfile.TarInfo("name")
    member.type, member.size = tarfile.GNUTYPE_LONGNAME, 1 << 32
    assert "damaged" in refusal(gzip.compress(member.tobuf(tarfile.GNU_FORMAT) + bytes(1024)))


def test_archives_that_cannot_be_read():
    assert "no files" in refusal(zipped({}))
    assert "None of the files is a table" in refusal(zipped({"a.pdf": "x", "b.png": "y"}))
    assert "unusual compression" in refusal(zipped({"a.csv": "x"}, zipfile.ZIP_BZIP2))


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_a_damaged_archive_gives_the_same_values_or_an_error(pack):
    rng, whole = random.Random(0), pack({f"{s}.sf": pipelines.salmon(COUNTS[s]) for s in SAMPLES})
    for _ in range(300):
        content = bytearray(whole[: rng.choice([None, rng.randrange(1, len(whole))])])
        content[rng.randrange(len(content))] = rng.randrange(256)
        try:
            dataset = read(bytes(content))
        except DataError:
            continue
        assert dataset.values.tolist() == list(COUNTS.values())


def test_a_plain_tar_cut_between_two_files_is_refused():
    whole = tarred({f"{s}.csv": f"gene,{s}\nTP53,1\n" for s in SAMPLES}, "w")
    assert "cut short" in refusal(whole[:2048])


FIRST = (
    "sample,label,patient,TP53,MYC,ESR1\n"
    "S1,Tumour,P1,1,2,3\nS2,normal,P1,4,5,6\nS3,Tumour,P2,7,8,9\nS4,normal,P3,1,1,1\n"
)
SECOND = "gene,S1,T2\n4609,20,50\n7157,10,40\n2064,30,60\n"


def test_cohorts_join_over_translated_genes():
    labels = [
        source("sample,state\nS1,tumour\nS2,normal\nS3,tumour\nS4,normal\n"),
        source("id,class\nT2,TUMOUR\nS1,Normal\n"),
    ]
    dataset = read_dataset(sources({"a.csv": FIRST, "b.csv": SECOND}), labels)
    assert dataset.genes == ["TP53", "MYC", "ESR1", "2064"]
    assert dataset.samples == ["a.csv:S1", "S2", "S3", "S4", "b.csv:S1", "T2"]
    assert dataset.labels == ["tumour", "normal", "tumour", "normal", "normal", "tumour"]
    assert dataset.batches == ["a.csv"] * 4 + ["b.csv"] * 2
    assert dataset.groups == ["P1", "P1", "P2", "P3", "S1", "T2"]
    assert np.nan_to_num(dataset.values[[0, 4]]).tolist() == [[1, 2, 3, 0], [10, 20, 0, 30]]
    assert "'b.csv': genes matched to those before it: 2 by Entrez id." in dataset.notes
    assert dataset.source["data"] == "a.csv\nb.csv"


def test_one_labels_file_is_not_given_to_another_cohorts_namesakes():
    with pytest.raises(DataError, match="one labels file for each cohort"):
        read_dataset(sources({"a": FIRST, "b": SECOND}), source("id,class\nS1,x\nT2,y\n"))


def test_labels_files_find_their_cohorts_in_any_order():
    cohorts = {"a": text(BY_GENE), "b": SECOND, "c": FIRST.replace("S", "U").replace("EUR", "ESR")}
    other = "sample,state\nS1,normal\nT2,tumour\n"
    for labels in ([other, SHEET], [SHEET + other.split("\n", 1)[1]]):
        dataset = read_dataset(sources(cohorts), list(map(source, labels)))
        assert dataset.labels == [*LABELS, "normal", "tumour", *["tumour", "normal"] * 2]
    with pytest.raises(DataError, match="'b': No labels were found"):
        read_dataset(sources(cohorts), source(SHEET))
    with pytest.raises(DataError, match="lists no sample of any cohort"):
        read_dataset(sources(cohorts), [source(SHEET), source("sample,state\nq,x\nr,y\n")])


def test_a_patient_is_the_same_in_two_cohorts_only_under_an_accession():
    local = read_dataset(sources({"a": FIRST, "b": FIRST}))
    assert local.groups[::4] == ["a:P1", "b:P1"]
    assert any("different people" in note for note in local.notes)
    barcodes = {c: f"gene,TCGA-AA-0001-{n}1A,{c}2\nTP53,1,2\nMYC,3,4\n" for n, c in enumerate("ab")}
    assert read_dataset(sources(barcodes)).groups == ["TCGA-AA-0001", "a2", "TCGA-AA-0001", "b2"]
    plain = read_dataset(sources(barcodes), group_column="none", batch_column="none")
    assert (plain.groups, plain.batches) == (None, None)


def test_the_same_samples_in_another_unit_stay_in_one_fold():
    counts = simulated.cohort()
    noise = np.random.default_rng(0).normal(0, 0.3, counts.values.shape)
    again = read_dataset([counts, counts.changed(values=np.log2(counts.values) + noise)])
    assert again.groups == counts.samples * 2
    assert read_dataset([counts, simulated.cohort(seed=1)]).groups is None


def test_cohorts_without_a_common_gene_ask_for_a_map():
    with pytest.raises(DataError, match=r"'b': It shares no gene.*gene_map"):
        read_dataset(sources({"a": FIRST, "b": "gene,s1,s2\n1_at,1,2\n2_at,3,4\n"}))


def test_train_takes_a_list_of_datasets_and_frames():
    first, second = simulated.cohort(), simulated.cohort(seed=1)
    frame = pd.DataFrame(np.log2(second.values), second.samples, second.genes).iloc[:, ::-1]
    model = lgpsvm.train(
        [first, frame.assign(label=second.labels)], particles=2, iterations=1, validation="none"
    )
    assert model.dataset.classes == {"A": 28, "B": 24, "C": 20}
    assert [each.top_class for each in model.predict(frame)] == second.labels


STAGES = "sample,label,TP53,MYC\n" + "".join(
    f"s{n},{label},{n},{n % 3}\n" for n, label in enumerate([*"aaabbb", "stage>=3", "d", "D"])
)


def test_classes_are_dropped_and_renamed():
    dataset = read(STAGES, rename_classes=["A=b", "b=a", "stage>=3=a"], drop_classes="D")
    assert (dataset.labels, dataset.values[:, 0].tolist()) == (list("bbbaaaa"), list(range(7)))
    assert dataset.source["rename_classes"] == "A=b,b=a,stage>=3=a"
    assert "no class 'e', which drop_classes names" in refusal(STAGES, drop_classes=["e"])
    assert "takes old=new" in refusal(STAGES, rename_classes="a")
    assert "leaves no class" in refusal(STAGES, drop_classes="a,b,d,stage>=3")


def test_a_class_too_small_to_validate_is_flagged_with_its_remedies():
    found = inspect_dataset(source(STAGES))
    assert found.small_classes == ["D", "stage>=3"]
    assert "drop_classes" in found.notes[-1]
    with pytest.raises(DataError, match=r"rename_classes.*drop_classes"):
        lgpsvm.train(read(STAGES))
    assert inspect_dataset(source(STAGES), rename_classes={"stage>=3": "d"}).small_classes == []


def test_inspection_for_a_model_keeps_unlabelled_samples_and_small_classes():
    found = inspect_dataset(source(STAGES + "s9,,1,2\n"), known_genes=["TP53", "MYC"])
    assert (found.samples, found.unlabelled, found.small_classes, found.notes[1:]) == (
        10,
        1,
        [],
        [],
    )


def test_inspection_lists_cohorts_batches_and_patients():
    found = inspect_dataset(sources({"a": FIRST, "b": text(BY_SAMPLE)}))
    assert [(each.name, each.samples, each.genes) for each in found.cohorts] == [
        ("a", 4, 3),
        ("b", 4, 3),
    ]
    assert (found.patients, found.batches["b"]) == (7, {"Tumour": 2, "normal": 2})


def test_predictions_are_limited_by_samples_times_classes():
    check_predictable(5000, 10, 200, Limits())
    with pytest.raises(LimitError, match="200 classes the limit is 5,000"):
        check_predictable(5001, 10, 200, Limits())


def test_a_published_zip_with_its_design(shared_pipelines):
    dataset = read_dataset(shared_pipelines / "dataset.zip", label_column="genotype")
    assert (dataset.values.shape, dataset.summary().classes) == ((12, 38828), {"KO": 6, "Wt": 6})


def test_a_cls_file_among_the_files_gives_the_labels():
    files = {"a.csv": text(BY_GENE), "a.cls": "4 2 1\n# tumour normal\n0 0 1 1\n"}
    assert_is_the_cohort(read(zipped(files)))
    assert "'a.cls'" in read(zipped(files), labelled=False).notes[0]


@pytest.mark.parametrize("rows", [BY_SAMPLE, BY_GENE, [[row[0], row[2]] for row in BY_GENE]])
def test_a_damaged_table_with_the_same_sample_ids_is_no_sheet(rows):
    files = {"a.csv": text(rows), "b.csv": text(rows).replace(",0.0", ",high")}
    assert "'high'" in refusal(zipped(files), labelled=False)


def test_another_platform_with_the_same_sample_ids_is_no_sheet():
    files = {
        f"{kind}.csv": text([["gene", *SAMPLES], *([f"{kind}{n}", 1, 2, 3, n] for n in range(120))])
        for kind in ("gene", "ILMN_")
    }
    assert "shares no gene" in refusal(zipped(files))
