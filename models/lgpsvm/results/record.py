"""What every result is built from."""

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, allow_inf_nan=False)


class Estimate(Record):
    """A value and its 95% interval."""

    value: float
    low: float
    high: float
