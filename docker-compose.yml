# The service, a Celery worker and Redis on one host. More workers: --scale worker=N.
x-lgpsvm: &lgpsvm
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 20s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes:
    - data:/data
  networks: [default, private]
  depends_on:
    redis:
      condition: service_healthy

# A setting with no value here takes the one in your shell or .env file, if there is one.
x-settings: &settings
  LGPSVM_DATA_DIR: /data
  LGPSVM_BROKER_URL: redis://redis:6379/0
  LGPSVM_MAX_UPLOAD_BYTES:
  LGPSVM_MAX_VALUES:
  LGPSVM_MAX_SAMPLES:
  LGPSVM_MAX_FEATURES:
  LGPSVM_MAX_CLASSES:
  LGPSVM_MAX_PROBABILITIES:
  LGPSVM_MAX_FILES:
  LGPSVM_MAX_QUEUED_JOBS:
  LGPSVM_MAX_JOB_SECONDS:
  LGPSVM_UPLOAD_TIMEOUT:
  LGPSVM_MODEL_CACHE_BYTES:
  LGPSVM_READERS:
  LGPSVM_THREADS:
  LGPSVM_MAX_ATTEMPTS:
  LGPSVM_HEARTBEAT_TIMEOUT:

services:
  service:
    <<: *lgpsvm
    command: [lgpsvm, serve, --host, 0.0.0.0, --port, "8000"]
    environment:
      <<: *settings
      LGPSVM_API_KEY:
      # Before Docker Engine 28, the local network can reach a port that is published on
      # loopback. So if you set no key, the service makes one and prints it when it starts.
      LGPSVM_GENERATE_KEY: "1"
      LGPSVM_LISTEN_WITHOUT_KEY:
    ports:
      - "127.0.0.1:8000:8000"
    healthcheck:
      test:
        - CMD
        - python
        - -c
        # The empty ProxyHandler keeps http_proxy from sending the check elsewhere.
        - import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8000/health')
      interval: 15s
      timeout: 10s
      start_period: 30s

  worker:
    <<: *lgpsvm
    command: [lgpsvm, worker]
    environment: *settings
    healthcheck:
      test: [CMD, lgpsvm, worker, --check]
      interval: 30s
      timeout: 20s
      start_period: 3m

  redis:
    image: redis:8-alpine
    # The database is the record, and lost messages are sent again, so Redis keeps nothing.
    command: [redis-server, --save, "", --appendonly, "no"]
    networks: [private]
    restart: unless-stopped
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
      timeout: 3s

networks:
  # No route leads in or out, whatever the engine's version.
  private:
    internal: true

volumes:
  data:
