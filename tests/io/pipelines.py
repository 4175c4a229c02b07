"""What quantifiers and instruments write, for the cohort of `files`."""

from tests.io.files import text

IDS = [f"ENSG{number:011}.{number % 3 + 1}" for number in range(1, 25)]
SYMBOLS = [f"{letter}{letter}X{number}" for number, letter in enumerate("ABCDEFGHIJKLMNOPQRSTUVWX")]
COUNTS = [7 * number % 23 * 10 for number in range(24)]
TPM = [count / 8 + 0.25 for count in COUNTS]


def tabs(*rows):
    return text(rows, "\t")


def genes(row, counts):
    return [row(*cells) for cells in zip(IDS, SYMBOLS, counts, TPM, strict=True)]


def salmon(counts=COUNTS):
    header = ["Name", "Length", "EffectiveLength", "TPM", "NumReads"]
    return tabs(header, *genes(lambda g, s, c, t: [g, 900 + c, 750.5, t, f"{c}.000"], counts))


def kallisto(counts=COUNTS):
    header = ["target_id", "length", "eff_length", "est_counts", "tpm"]
    return tabs(header, *genes(lambda g, s, c, t: [g, 900, 750.5, c, t], counts))


def rsem(counts=COUNTS):
    header = ["gene_id", "transcript_id(s)", "length", "effective_length"]
    header += ["expected_count", "TPM", "FPKM", "posterior_mean_count", "pme_TPM"]
    return tabs(header, *genes(lambda g, s, c, t: [g, f"{s}-1,{s}-2", 9, 7, c, t, 1, 2, 3], counts))


def star(counts=COUNTS, strand=2):
    def row(gene, symbol, count, tpm):
        sides = {0: [count // 2] * 2, 1: [count, 1], 2: [1, count]}[strand]
        return [gene, count + bool(strand), *sides]

    summaries = ([name, 9000, 9000, 9000] for name in ("N_unmapped", "N_noFeature"))
    return tabs(*summaries, *genes(row, counts))


def htseq(counts=COUNTS):
    return tabs(*genes(lambda g, s, c, t: [g, s, "chr1", c], counts), ["__no_feature", "", "", 9])


def gdc(counts=COUNTS):
    header = ["gene_id", "gene_name", "gene_type", "unstranded", "stranded_first"]
    header += ["stranded_second", "tpm_unstranded", "fpkm_unstranded", "fpkm_uq_unstranded"]
    return tabs(
        ["# gene-model: GENCODE v36"],
        header,
        ["N_unmapped", "", "", *[sum(counts)] * 3, "", "", ""],
        *genes(lambda g, s, c, t: [g, s, "lncRNA", c, 1, 2, t, 0.5, 0.25], counts),
    )


def stringtie():
    header = ["Gene ID", "Gene Name", "Reference", "Strand", "Start", "End"]
    header += ["Coverage", "FPKM", "TPM"]
    return tabs(header, *genes(lambda g, s, c, t: [g, s, 1, "+", c, c + 9, 1.5, 2.5, t], COUNTS))


def rcc(counts=COUNTS):
    rows = genes(lambda g, s, c, t: ["Endogenous", g, f"NM_{s}", c], counts)
    return (
        "<Header>\nFileVersion,1.7\n</Header>\n\n<Sample_Attributes>\nID,lane 4\n"
        "</Sample_Attributes>\n\n<Code_Summary>\nCodeClass,Name,Accession,Count\n"
        f"{text(rows)}</Code_Summary>\n\n<Messages>\n</Messages>\n"
    )


def geo_sample():
    rows = genes(lambda g, s, c, t: [g, 3.5, c, "P"], COUNTS)
    return (
        "^SAMPLE = GSM7\n!Sample_characteristics_ch1 = state: tumour\n#VALUE = signal\n"
        f"!sample_table_begin\n{tabs(['ID_REF', 'CH1_SIG', 'VALUE', 'ABS_CALL'], *rows)}"
        "!sample_table_end\n"
    )


WELLS = [
    *(["s1", "TP53", cycle] for cycle in (20.0, 21.0)),
    *(["s1", "MYC", cycle] for cycle in (30.0, "Undetermined")),
    *(["s2", "TP53", cycle] for cycle in (24.5, 25.5)),
    *(["s2", "MYC", cycle] for cycle in ("Undetermined", "Undetermined")),
]
TURNED = [[19.5, 10], [15, 0]]


def quantstudio_rows():
    header = ["Well", "Omit", "Sample Name", "Target Name", "Task", "CT", "Ct Mean", "Ct SD"]
    wells = [[n, "false", s, g, "UNKNOWN", c, n + 0.5, 0.1] for n, (s, g, c) in enumerate(WELLS, 1)]
    wells.append([9, "true", "s1", "TP53", "UNKNOWN", 5.0, 1.5, 0.2])
    wells.append([10, "false", "water", "TP53", "NTC", 38.0, 2.5, 0.2])
    return [header, *wells, [], ["Analysis Type", "Singleplex"]]


def quantstudio():
    setup = tabs(["Well", "Sample Name", "Target Name"], [1, "s1", "TP53"])
    return (
        f"* Block Type = 96-Well\n* Chemistry = TAQMAN\n\n[Sample Setup]\n{setup}\n"
        f"[Results]\n{tabs(*quantstudio_rows())}\n[Melt Curve]\n1\t2\n"
    )


def sds():
    header = ["# ", "Pos", "Sample", "Detector", "Task", "Ct", "RQ", "Flag"]
    wells = ([n, f"A{n}", s, g, "Target", c] for n, (s, g, c) in enumerate(WELLS, 1))
    return tabs(["SDS 2.3", 1.2], ["Operator", ""], [], header, *wells, [], ["PlateID", "NAP"])


def biomark():
    headers = [
        ["Chamber", "Sample", "Sample", "FAM-MGB", "Ct", "Ct"],
        ["ID", "Name", "Type", "Name", "Value", "Call"],
    ]
    wells = (
        [f"S01-A0{n}", s, "Unknown", g, *([999, "Fail"] if c == "Undetermined" else [c, "Pass"])]
        for n, (s, g, c) in enumerate(WELLS)
    )
    return text([["Export Type", "Table Results"], [], ["Experiment"] * 6, *headers, *wells])


def bio_rad():
    wells = (
        ["", f"A0{n}", g, s, "NaN" if c == "Undetermined" else c]
        for n, (s, g, c) in enumerate(WELLS)
    )
    return text([["", "Well", "Target", "Sample", "Cq"], *wells])
