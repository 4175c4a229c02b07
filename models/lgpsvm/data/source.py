from dataclasses import dataclass
from typing import IO


@dataclass(frozen=True)
class Source:
    name: str
    file: IO[bytes]
