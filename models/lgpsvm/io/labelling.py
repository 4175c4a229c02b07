"""Which labels files belong to which cohort."""

from collections import Counter
from collections.abc import Sequence

from lgpsvm.errors import DataError, quote, quote_some
from lgpsvm.io.cohorts import ReadCohort
from lgpsvm.io.joining import is_accession
from lgpsvm.io.label_file import LabelFile, NoSharedSampleError
from lgpsvm.io.labels import choose_fields
from lgpsvm.options import ReadOptions


def assign_label_files(
    cohorts: Sequence[ReadCohort], files: list[LabelFile]
) -> list[list[LabelFile]]:
    """For each cohort, the files that list its samples.

    Where ids cannot tell, because cohorts share them or a file has none, the order does: there
    must then be one file for each cohort.
    """
    if len(cohorts) == 1 or not files:
        return [files] * len(cohorts)
    times = Counter(sample for cohort in cohorts for sample in cohort.dataset.samples)
    assigned = []
    for place, cohort in enumerate(cohorts):
        own = [file for file in files if _lists(file, cohort)]
        shared = [s for s in cohort.dataset.samples if times[s] > 1 and not is_accession(s)]
        if len(files) == len(cohorts) and (not own or (shared and files[place] in own)):
            own = [files[place]]
        elif shared and own and (own[1:] or _has_labels(cohort)):
            raise DataError(
                f"Several cohorts have samples named {quote_some(shared, 3)}, so it is not clear "
                f"whose labels {quote(own[0].name)} holds. Send one labels file for each cohort, "
                f"in the cohorts' order."
            )
        assigned.append(own)
    if unused := [file.name for file in files if not any(file in own for own in assigned)]:
        raise DataError(
            f"{quote(unused[0], 80)}: It lists no sample of any cohort. Use the same ids in both, "
            f"or send one labels file for each cohort, in the cohorts' order."
        )
    return assigned


def _lists(file: LabelFile, cohort: ReadCohort) -> bool:
    samples = cohort.dataset.samples
    if not cohort.has_ids or max(len(file.table.header), len(file.table.fields.cells)) < 2:
        return False
    try:
        file.join(samples, len(samples), [])
    except NoSharedSampleError:
        return False
    return True


def _has_labels(cohort: ReadCohort) -> bool:
    own = choose_fields(cohort.dataset.samples, cohort.fields, [], ReadOptions()).labels
    return bool(own or cohort.dataset.labels)
