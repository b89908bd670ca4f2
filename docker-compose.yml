# newsmill on CeleryExecutor: `docker compose up --build --detach --scale worker=4`. See docs/operating.md.
name: newsmill

x-healthcheck: &healthcheck
  interval: 30s
  timeout: 30s
  retries: 5
  start_period: 60s

x-newsmill: &newsmill
  build: .
  init: true
  restart: unless-stopped
  environment:
    NEWSMILL_EXPORTS: /exports
    NEWSMILL_SHARDS: ${NEWSMILL_SHARDS:-4}
  env_file:
    - path: newsmill.env  # Additional environment variables.
      required: false
  volumes:
    - secrets:/secrets
    - logs:/airflow/logs
    - exports:/exports
    - ${NEWSMILL_ARCHIVES:-archives}:/archives:ro
  logging:
    driver: local  # This driver rotates its logs.
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

services:
  secrets:
    <<: *newsmill
    command: [secrets]
    restart: "no"
    depends_on: {}

  postgres:
    image: postgres:18
    restart: unless-stopped
    command: [postgres, --max_connections=300, --shared_buffers=256MB, --work_mem=32MB, --max_wal_size=2GB, --random_page_cost=1.1]
    shm_size: 1gb
    environment:
      POSTGRES_USER: newsmill
      POSTGRES_PASSWORD_FILE: /secrets/postgres-password
    volumes:
      - secrets:/secrets:ro
      - postgres:/var/lib/postgresql
    healthcheck:
      <<: *healthcheck
      test: [CMD, pg_isready, --host=127.0.0.1, --username=newsmill]
      interval: 5s
    depends_on: &after-secrets
      secrets:
        condition: service_completed_successfully

  redis:
    image: redis:7
    restart: unless-stopped
    command: [sh, -c, 'echo "requirepass $$(cat /secrets/redis-password)" > /tmp/redis.conf && exec docker-entrypoint.sh redis-server /tmp/redis.conf']
    volumes:
      - secrets:/secrets:ro
      - redis:/data
    healthcheck:
      <<: *healthcheck
      test: [CMD-SHELL, 'REDISCLI_AUTH=$$(cat /secrets/redis-password) redis-cli ping | grep PONG']
      interval: 5s
    depends_on: *after-secrets

  migrate:
    <<: *newsmill
    command: [migrate]
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy

  api-server:
    <<: *newsmill
    command: [airflow, api-server, --host, 0.0.0.0]
    ports:
      - 127.0.0.1:${NEWSMILL_PORT:-8080}:8080
    healthcheck:
      <<: *healthcheck
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8080/api/v2/monitor/health')"]

  scheduler:
    <<: *newsmill
    command: [airflow, scheduler, --skip-serve-logs]
    healthcheck:
      <<: *healthcheck
      test: [CMD-SHELL, python -m newsmill.local.cluster airflow jobs check --job-type SchedulerJob --local]

  dag-processor:
    <<: *newsmill
    command: [airflow, dag-processor]
    healthcheck:
      <<: *healthcheck
      test: [CMD-SHELL, python -m newsmill.local.cluster airflow jobs check --job-type DagProcessorJob --local]

  worker:
    <<: *newsmill
    command: [airflow, celery, worker, --pid, /tmp/worker.pid]
    tmpfs: /tmp  # A restarted container must not find a stale PID file.
    deploy:
      replicas: 2
    healthcheck:
      <<: *healthcheck
      test: [CMD-SHELL, 'python -m newsmill.local.cluster celery --app airflow.providers.celery.executors.celery_executor.app inspect ping --destination "celery@$$(hostname)"']

  prune:
    <<: *newsmill
    command: [python, -m, newsmill.local.prune]

volumes:
  archives:
  exports:
  logs:
  postgres:
  redis:
  secrets:
