# PostgreSQL in place of SQLite, which lets the service and workers run on several hosts:
#   docker compose -f docker-compose.yml -f docker-compose.postgres.yml up
# docs/deployment.md says how other hosts join.
x-lgpsvm: &lgpsvm
  environment:
    LGPSVM_DATABASE_URL: ${LGPSVM_DATABASE_URL:-postgresql://lgpsvm@postgres:5432/lgpsvm}
    LGPSVM_BROKER_URL: ${LGPSVM_BROKER_URL:-redis://redis:6379/0}
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in your shell or .env file}
  volumes:
    - ${SHARED_DIR:-data}:/data
  depends_on:
    postgres:
      condition: service_healthy

services:
  service: *lgpsvm
  worker: *lgpsvm

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    networks: [private]
    environment:
      POSTGRES_USER: lgpsvm
      POSTGRES_PASSWORD: *password
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, lgpsvm]
      interval: 5s
      timeout: 3s

volumes:
  postgres:
