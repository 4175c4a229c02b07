"""What the name of a row or a column tells about it."""

import re
import unicodedata

_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|[^\W_]+")


def words(name: str) -> list[str]:
    """The words of osMonths, OS_MONTHS and os.months are the same."""
    return [word.casefold() for word in _WORD.findall(name)]


def squashed(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold()


def _any_of(text: str) -> str:
    return "(?:" + "|".join(text.split()) + ")"


# The patterns below match squashed names.
_ID = _any_of("ids? names? no nr num number code barcode identifier accession ref")
_SAMPLE_ID = re.compile(
    _any_of("samples? specimens? arrays? cells? library run gsm geo aliquot") + f"{_ID}?"
    "|barcode|tumou?rsamplebarcode|cellline(name)?|filename"
)
_PATIENT_ID = re.compile(
    "(bcr)?" + _any_of("patients? subjects? donor individual participant submitter") + f"{_ID}?"
    f"|case{_ID}"
)
_OTHER_PATIENT_ID = re.compile(
    f"(case|pair|person|animal|mouse|casesubmitter|patientidentifier){_ID}?|pid|ptid|usubjid|mrn"
)
_BATCH_FORMS = [
    re.compile(f"[a-z]*batch(es)?{_ID}?"),
    re.compile(
        _any_of(
            "study dataset cohort (study|clinical|collection|tissuesource)?site hospital "
            "institution lab laboratory (sequencing)?cent(er|re)"
        )
        + f"{_ID}?"
    ),
    re.compile(_any_of("plate (seq|sequencing)?run flowcell platform scandate") + f"{_ID}?"),
]
_GENE_ID = re.compile(
    _any_of(
        "genes? probes? probeset features? transcript mirna protein tracking ensembl hugo hgnc "
        "ensembl(gene|transcript) entrez entrezgene ncbigene externalgene refseq affy ilmn "
        "unigene genbank clone imageclone ncbi locuslink uniprot mgi omim"
    )
    + f"({_ID}|symbols?|accessionnumber|idversion)?|symbols?|idref|targetid|compositeelementref"
    "|yorf|orf|gbacc|hybridizationref"
)
_PLAIN_ID = re.compile(
    "id|names?|no|nr|number|identifier|accession|uid|index|idx|rowid|rownames?|row|unnamed\\d+"
)
_ANY_ID = re.compile("|".join(p.pattern for p in (_SAMPLE_ID, _PATIENT_ID, _GENE_ID, _PLAIN_ID)))
_DIGIT = re.compile(r"\d")
_GENE_FACT = re.compile(
    _any_of("gene transcript probe exon exonic effective eff tx feature merged")
    + "?"
    + _any_of(
        r"description desc title definition annotation (bio)?type chr chrom chromosome(name)? "
        r"seqnames? start(position|pos)? end(position|pos)? stop position strand length(bp|kb)? "
        r"len width size locus cytoband band gc(content|percent)? aliase?s? synonyms? gweight "
        r"organism species sequence copies"
    )
    + "|.*(entrez|gccontent|genelength).*|(transcript|exon)count|egid"
    + "|.*(detection|detectionp|detectionpval(ue)?|abscall|beadstderr|nbeads)\\d*"
    + r"|call\d*|basemean|aveexpr|logcpm|log2?(fc|foldchange).*|foldchange|lfcse|stat|fdr"
    + "|(adj)?[pq]val(ue)?|padj|(row)?(means?|median|average|avg|sums?|total|stdev|variance)"
)
_GENE_FACT_ENDING = re.compile(r".*[ _.-](call|id|length)", re.I)

_CLASS = re.compile(r"(class)?labels?|class(es|name)?|target|y")
_NUISANCE_WORDS = frozenset(
    """age sex gender race ethnicity batch plate lane run replicate rep site centre center cohort
    dataset study platform date year split fold patient subject donor barcode id name pair
    flowcell hospital institution laboratory
    """.split()  # noqa: SIM905
)
_SAMPLE_FACT_WORDS = _NUISANCE_WORDS | frozenset(
    """class label labels target type subtype group condition diagnosis disease phenotype tissue
    histology cancer tumor tumour category cluster outcome response responder status stage grade
    tnm survival os dfs pfs pfi rfs dss dmfs efs time days months years event censor censored
    censoring death dead died vital relapse recurrence metastasis followup treatment therapy
    chemotherapy radiotherapy dose smoking smoker bmi weight height size purity ploidy rin score
    psa gleason npi ecog pam50 msi tmb nodes mutation mutations reads depth total sum mean average
    median eweight percent pct
    """.split()  # noqa: SIM905
)
# Too short, or too like a gene's symbol, to go by in any but this form.
_SAMPLE_FACT_NAMES = frozenset(
    ["y", "Y", "er", "pr", "ER", "PR", "pt", "pn", "pm", "pT", "pN", "pM", "n_genes", "n_counts"]
)
_SAMPLE_FACT_FORMS = re.compile(r".+[_. ](mut|ihc)|(is|has|ncount|nfeature)[_. ].+", re.I)
_QUANTITY_WORDS = frozenset(
    ["age", "days", "weeks", "months", "years", "time", "size", "weight", "height", "bmi", "purity"]
)
_FEATURE_WORDS = frozenset(["gene", "probe", "marker", "mean", "median", "average"])

_COUNT_SUMMARY = re.compile(
    r"X?__[a-z]\w*|N_(unmapped|multimapping|noFeature|ambiguous)"
    r"|no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique"
)
_GENE_NAME = re.compile("(gene)?(description|desc|title|definition|product|shortname)|column\\d")
_QPCR_TARGET = re.compile("(target|detector|assay|primer|analyte|[a-z]*mgb|evagreen)(name|id)?")
_LIKE_GENE = re.compile(
    r"ENS[A-Z]*[GT]\d{6}|.+[_-][as]t$|AFFX|ILMN_\d|A_\d\d_P\d|cg\d{8}|[NX][MR]_\d|ERCC-\d"
    r"|(\w{3}-)?(mir|let)-\d|(gene|probe|feature|g)[ _.-]?\d+|Hsa?\.\d|LOC\d{5}|LINC\d{5}"
    r"|C\d+orf\d|(ZNF|SLC|RP[LS]|KRT|COL|CYP|HOX[A-D]|TMEM|CCN[A-E]|CDKN?|MMP|CXCL|FOX[A-P])\d"
    r"|(TP53|ESR1|ERBB2|EGFR|MYC|BRCA[12]|KRAS|PTEN|GAPDH|ACTB|MKI67|A1BG|A2M|TSPAN6|DPM1)$"
    r"|(Y_RNA|Metazoa_SRP|Vault|RNase_MRP|gene[ _.-]?[A-Z](?<!genes))$",
    re.I,
)
_LIKE_SAMPLE = re.compile(
    r"(GSM|[SED]R[RXS]|SAMN)\d{4}|(TCGA|GTEX|TARGET|ACH|MB)[-._]\w\w|.+\.(bam|sam|cel|gz|txt)$"
    r"|(sample|patient|subject|case|ctrl|control|tumou?r|normal|cell|[sp])[ _.-]?\d+$|[ACGT]{12}",
    re.I,
)
_PLAIN_WORDS = re.compile(
    r"[^\W\d_][^\W\d_A-Z]{2,}([ _.]+[^\W\d_]+)*( ?\(.*\))?|[A-Z]+(_[A-Za-z]+)+"
)


def is_sample_id(name: str) -> bool:
    return _SAMPLE_ID.fullmatch(squashed(name)) is not None


def is_sample_or_patient_id(name: str) -> bool:
    return is_sample_id(name) or _PATIENT_ID.fullmatch(squashed(name)) is not None


def is_gene_id(name: str) -> bool:
    return _GENE_ID.fullmatch(squashed(name)) is not None


def is_id(name: str) -> bool:
    """Whether this heads a column of ids of any kind."""
    if _DIGIT.search(name) and not name.startswith("Unnamed"):  # most names, and quickly
        return False
    return _ANY_ID.fullmatch(squashed(name)) is not None


def mentions_id(name: str) -> bool:
    """As in OTU ID or Gene/Sample."""
    return is_id(name) or any(map(is_id, words(name)))


def is_class(name: str) -> bool:
    """Whether the name says outright that these are the labels."""
    return _CLASS.fullmatch(squashed(name)) is not None


def is_nuisance(name: str) -> bool:
    """Whether this field is too seldom the class to be taken for it unasked."""
    return is_id(name) or not _NUISANCE_WORDS.isdisjoint(words(name))


def is_gene_fact(name: str) -> bool:
    """Whether this name, among the samples', is something known about each gene."""
    fact = _GENE_FACT.fullmatch(squashed(name)) or _GENE_FACT_ENDING.fullmatch(name)
    return fact is not None or is_id(name)


def is_sample_fact(name: str) -> bool:
    """Whether this name, among the genes', is surely something known about each sample."""
    return name in _SAMPLE_FACT_NAMES or name.casefold() in _SAMPLE_FACT_WORDS or is_id(name)


def mentions_sample_fact(name: str) -> bool:
    """As in age_at_diagnosis, but also as in tumor protein p53."""
    if name.startswith(("=", "@", "+", "-", "<")):  # a formula or markup is not made of words
        return False
    return not _SAMPLE_FACT_WORDS.isdisjoint(words(name)) or bool(
        _SAMPLE_FACT_FORMS.fullmatch(name)
    )


def could_be_gene(name: str) -> bool:
    """Whether a name that sounds clinical is also one for a feature: EFS, or tumor_marker."""
    parts = words(name)
    return parts == ["efs"] or (len(parts) > 1 and not _FEATURE_WORDS.isdisjoint(parts))


def is_marker(name: str) -> bool:
    """Whether the name is a clinical variable beside a genome, and a protein in a panel."""
    return name in ("ER", "PR", "PSA")


def is_quantity(name: str) -> bool:
    """Whether numbers under this name are amounts, and not codes for classes."""
    return not _QUANTITY_WORDS.isdisjoint(words(name))


def patient_rank(name: str) -> int | None:
    """How surely a field of this name holds the patient, 0 being surest, or None."""
    key = squashed(name)
    if _PATIENT_ID.fullmatch(key):
        return 0
    return 1 if _OTHER_PATIENT_ID.fullmatch(key) else None


def batch_rank(name: str) -> int | None:
    """How surely a field of this name holds the batch, 0 being surest, or None."""
    key = squashed(name)
    return next((rank for rank, form in enumerate(_BATCH_FORMS) if form.fullmatch(key)), None)


def is_total(name: str) -> bool:
    return squashed(name) in ("total", "totals", "sum", "grandtotal", "mean", "average")


def is_count_summary(name: str) -> bool:
    """HTSeq and STAR list the reads they did not count among the genes."""
    return _COUNT_SUMMARY.fullmatch(name) is not None


def is_gene_name(name: str) -> bool:
    """Whether this heads another id of the genes, or their description."""
    return is_id(name) or _GENE_NAME.fullmatch(squashed(name)) is not None


def is_qpcr_target(name: str) -> bool:
    """Whether this is a qPCR machine's heading for the genes."""
    return _QPCR_TARGET.fullmatch(squashed(name)) is not None


def is_target_id(name: str) -> bool:
    """Whether this heads the genes in the long form."""
    return is_gene_id(name) or is_qpcr_target(name)


def is_like_gene(name: str) -> bool:
    return _LIKE_GENE.match(name) is not None


def is_like_sample(name: str) -> bool:
    return _LIKE_SAMPLE.match(name) is not None


def is_plain_words(name: str) -> bool:
    """Words of one language, as a person would name a clinical variable."""
    if _PLAIN_WORDS.fullmatch(name) is None:
        return False
    return len({"LATIN" in unicodedata.name(c, "") for c in name if c.isalpha()}) == 1


def shape(name: str) -> str:
    """How a name is built: TP53 and S12 are A9, and 1007_s_at is 9_a_a."""
    return re.sub(r"(.)\1+", r"\1", "".join(map(_kind, name[:60])))


def _kind(letter: str) -> str:
    return (
        "9" if letter.isdigit() else "A" if letter.isupper() else "a" if letter.islower() else "_"
    )
