"""Moved to `summaries`."""

from lgpsvm_worker.summaries import (
    Job,
    JobSummary,
    ModelFacts,
    ModelSummary,
    Name,
    Naming,
    Origin,
    Status,
)

__all__ = ["Job", "JobSummary", "ModelFacts", "ModelSummary", "Name", "Naming", "Origin", "Status"]
