"""What a value measures, such as counts, TPM or qPCR cycles, and which of several to take."""

import re
from functools import lru_cache

from lgpsvm.arrays import Floats
from lgpsvm.errors import DataError, quote, quote_some
from lgpsvm.io.names import squashed
from lgpsvm.io.request import Request
from lgpsvm.notes import Note

CYCLES = "ct"
PLAIN = "value"
LAST_CYCLE = 40.0
"""A qPCR run ends here, so a gene that was not detected is given this cycle."""
STRANDS = ["unstranded", "stranded_first", "stranded_second"]

# Each kind of measure, the most usual first, with the names that tools give it, squashed.
_KINDS = {
    "counts": "(raw|read|rawread|expected|est|estimated|gene)?counts?|(num|estimatednum|raw)?reads"
    "|unstranded|stranded(first|second)",
    "tpm": "tpm(unstranded)?|scaledestimate",
    "fpkm": "[fr]pkm(unstranded)?",
    "fpkm-uq": "fpkmuq(unstranded)?",
    "cpm": "[cr]pm|(reads|counts)permillion[a-z]*",
    "normalised": "normali[sz]ed"
    "|norm(ali[sz]ed)?(read)?(counts?|expression|value|signal|intensity)",
    "raw": "raw",
    "logarithm": "vst|rlog|log2?(tpm|[fr]pkm|cpm|counts?|signal|intensity|expression|ratio)",
    "beta": "avgbeta|betavalue",
    "signal": "(avg|gprocessed)?signal|(lfq)?intensity|abundance",
    CYCLES: "(mean|avg|delta|d)?c[tq\u0442](value|mean)?",  # one maker writes a Cyrillic t
    PLAIN: "value|expression(value|level)?|expr",
}
_KIND = [(kind, re.compile(pattern)) for kind, pattern in _KINDS.items()]
_COMPANION = re.compile(
    r"detection(p|pval|pvalue|score)?|pval(ue)?|conf(low?|hi|high)|(ci)?(lower|upper)bound|status"
    r"|(abs)?call|flags?|(bead|array)?(stderr|stdev)|(avg)?nbeads|narrays|cov(erage)?|isopct|ibaq"
    r"|(min|max|[gr](bg)?(mean|median)|(un)?methylated)signal|signal(cy[35]|[ab]|red|grn)"
)
_UNDETECTED = re.compile(r"undet(ermined|ected)?|notdetected|nd|noc[tq]|noamp[a-z]*")
_STRANDED_FROM = 4
"""A library is stranded if one strand has this many times the other's reads."""


@lru_cache(maxsize=64)
def measure_kind(name: str | None) -> str | None:
    """What `name` measures. salmon's NumReads and RSEM's expected_count are both counts."""
    key = squashed(name or "")
    return next((kind for kind, pattern in _KIND if pattern.fullmatch(key)), None)


def is_companion(name: str) -> bool:
    """Whether tools write this beside a measure: a bound, a channel, a p-value or a status."""
    return _COMPANION.fullmatch(squashed(name)) is not None


def choose_measure(
    offered: list[str], request: Request, notes: list[str], default: str | None = None
) -> str:
    """The measure that is asked for, else the model's, else `default`, else the usual one."""
    if request.measure:
        chosen, why = _matching(offered, request.measure), ""
        if chosen is None:
            raise DataError(
                f"The file has no measure {quote(request.measure)}. "
                f"Set measure to one of {quote_some(offered, 12)}."
            )
    elif chosen := _matching(offered, request.preferred_measure):
        why = ", which the model was trained on"
    else:
        main = [name for name in offered if not is_companion(name)] or offered
        usual = filter(None, (_of_kind(offered, kind) for kind in _KINDS))
        chosen, why = default or next(usual, main[0] if len(main) == 1 else None), ""
        if chosen is None:
            raise DataError(
                f"Samples have several measures. Set measure to one of {quote_some(offered, 12)}."
            )
    if others := [name for name in offered if name != chosen]:
        text = f"The measure {quote(chosen)} is read{why}. The others are {quote_some(others, 8)}."
        notes.append(Note(text, "measure"))
    return chosen


def choose_strand(totals: list[float], request: Request, notes: list[str]) -> str:
    """Which of STAR's `STRANDS` suits the library, going by the reads that each one counts."""
    if request.measure and squashed(request.measure) not in ("count", "counts"):
        return choose_measure(STRANDS, request, notes)
    _, first, second = totals
    stranded = max(first, second) > _STRANDED_FROM * min(first, second)
    if request.preferred_measure == STRANDS[0]:  # valid for any library
        return choose_measure(STRANDS, request, notes)
    chosen = STRANDS[(1 if first > second else 2) if stranded else 0]
    text = f"The measure {quote(chosen)} is read, as the totals of the two strands suggest."
    notes.append(Note(text, "measure"))
    return chosen


def is_undetected(cell: str) -> bool:
    """Whether a qPCR machine wrote this for a well in which nothing was amplified."""
    return _UNDETECTED.fullmatch(squashed(cell)) is not None


def is_difference(name: str | None) -> bool:
    """Whether these cycles are counted from a reference gene's, as Delta Ct is."""
    return squashed(name or "").startswith("d")


def turn_cycles(cycles: Floats) -> Floats:
    """Fewer cycles mean more of the gene. The result rises with expression, on a log2 scale."""
    return (LAST_CYCLE - cycles).clip(min=0)


def _matching(offered: list[str], wanted: str | None) -> str | None:
    same = [name for name in offered if wanted and squashed(name) == squashed(wanted)]
    return (
        wanted
        if wanted in offered
        else same[0]
        if same
        else _of_kind(offered, measure_kind(wanted))
    )


def _of_kind(offered: list[str], kind: str | None) -> str | None:
    """The plainest name of that kind, which is Ct and not Ct Mean."""
    return min((n for n in offered if kind and measure_kind(n) == kind), key=len, default=None)
