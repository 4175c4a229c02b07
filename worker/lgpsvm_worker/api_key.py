"""A key for a service that must have one although nobody chose it, as under Compose."""

import logging
import secrets
from contextlib import closing

from pydantic import SecretStr

from lgpsvm_worker.settings import Settings
from lgpsvm_worker.store import Store
from lgpsvm_worker.store.files import write_private

log = logging.getLogger(__name__)


def with_generated_key(settings: Settings) -> Settings:
    """With `generate_key` and no other choice, makes a key once and shows it at every start."""
    if not settings.generate_key or settings.api_key or settings.listen_without_key:
        return settings
    path = settings.data_dir / "api-key"
    # Replicas that start together take turns here, so they all get the same key.
    with closing(Store(settings)) as store, store.database.transaction():
        if not (path.exists() and (key := path.read_text().strip())):
            write_private(path, key := secrets.token_urlsafe(24))
    log.info("The API key is %s (set LGPSVM_API_KEY to choose your own)", key)
    return settings.model_copy(update={"api_key": SecretStr(key)})
