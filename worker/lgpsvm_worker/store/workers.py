"""Which workers are alive, for health checks. Recovery does not depend on it."""

import socket

from sqlalchemy import delete, insert, select, update

from lgpsvm_worker.store.database import Database
from lgpsvm_worker.store.tables import workers


class Workers:
    def __init__(self, database: Database, timeout: float) -> None:
        self._database = database
        self._is_alive = workers.c.heartbeat_at >= database.now - timeout

    def beat(self, worker_id: str) -> None:
        now = self._database.now
        renew = update(workers).where(workers.c.id == worker_id).values(heartbeat_at=now)
        if not self._database.rows(renew.returning(workers.c.id)):
            self._database.rows(delete(workers).where(~self._is_alive))
            host = socket.gethostname()
            self._database.rows(insert(workers).values(id=worker_id, host=host, heartbeat_at=now))

    def leave(self, worker_id: str) -> None:
        self._database.rows(delete(workers).where(workers.c.id == worker_id))

    def hosts(self) -> list[str]:
        """One entry for each live worker."""
        query = select(workers.c.host).where(self._is_alive)
        return [row.host for row in self._database.rows(query)]
