"""Every setting of the service and the workers. Each is read from `LGPSVM_<NAME>`."""

from pathlib import Path

from pydantic import Field, PositiveInt, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from lgpsvm.limits import DEFAULT_LIMITS, Limits
from lgpsvm_worker.failures import SetupError

PREFIX = "LGPSVM_"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    data_dir: Path = Path("lgpsvm-data")
    database_url: SecretStr | None = None
    broker_url: SecretStr | None = None

    api_key: SecretStr | None = None
    generate_key: bool = False
    listen_without_key: bool = False

    max_upload_bytes: PositiveInt = 2 * 2**30
    max_values: PositiveInt = DEFAULT_LIMITS.values
    max_samples: PositiveInt = DEFAULT_LIMITS.samples
    max_features: PositiveInt = DEFAULT_LIMITS.features
    max_classes: PositiveInt = DEFAULT_LIMITS.classes
    max_probabilities: PositiveInt = DEFAULT_LIMITS.probabilities
    max_files: PositiveInt = DEFAULT_LIMITS.files
    max_queued_jobs: PositiveInt = 1000
    max_job_seconds: float = Field(12 * 3600, gt=0)
    upload_timeout: float = Field(60, gt=0)
    model_cache_bytes: PositiveInt = 2**30

    readers: PositiveInt = 4
    threads: PositiveInt | None = None
    max_attempts: PositiveInt = 3
    heartbeat_timeout: float = Field(12, ge=1, le=3600)

    @field_validator("api_key")
    @classmethod
    def _trimmed(cls, key: SecretStr | None) -> SecretStr | None:
        """A key that was read from a file often ends in a line break, which no header can hold."""
        if key is None:
            return None
        if not (text := key.get_secret_value().strip()):
            raise ValueError("it is blank")
        return SecretStr(text)

    @field_validator("broker_url")
    @classmethod
    def _is_redis(cls, url: SecretStr | None) -> SecretStr | None:
        if url and not url.get_secret_value().startswith(("redis://", "rediss://")):
            raise ValueError("it must start with redis:// or rediss://")
        return url

    @property
    def limits(self) -> Limits:
        return Limits(
            values=self.max_values,
            samples=self.max_samples,
            features=self.max_features,
            classes=self.max_classes,
            probabilities=self.max_probabilities,
            files=self.max_files,
        )

    @property
    def heartbeat_interval(self) -> float:
        """A heartbeat also notices a cancel, so it never waits longer than half a second."""
        return min(0.5, self.heartbeat_timeout / 8)

    @property
    def sweep_interval(self) -> float:
        return min(2, self.heartbeat_timeout / 4)


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        first = error.errors()[0]
        name = PREFIX + str(first["loc"][0]).upper()
        raise SetupError(f"{name} is not valid: {first['msg']}.") from None
