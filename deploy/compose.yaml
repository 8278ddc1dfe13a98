# Needs three secrets in deploy/.env or the environment. docs/operations.md shows how to make them.
name: kgaudit

x-locked-down: &locked-down
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  tmpfs: [/tmp]
  stop_grace_period: 30s

x-service: &service
  <<: *locked-down
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  environment: &settings
    KGAUDIT_ADMIN_TOKEN: ${KGAUDIT_ADMIN_TOKEN:?set it in deploy/.env}
    KGAUDIT_DATABASE_URL: postgresql://kgaudit:${POSTGRES_PASSWORD:?set it in deploy/.env}@postgres/kgaudit
    KGAUDIT_BUS_URL: nats://kgaudit:${NATS_PASSWORD:?set it in deploy/.env}@nats:4222
    KGAUDIT_CORS_ORIGINS: ${KGAUDIT_CORS_ORIGINS:-}
    KGAUDIT_ALLOW_PRIVATE_TARGETS: ${KGAUDIT_ALLOW_PRIVATE_TARGETS:-}
    KGAUDIT_LOG_LEVEL: ${KGAUDIT_LOG_LEVEL:-}
  deploy:
    replicas: 2
  depends_on:
    postgres:
      condition: service_healthy
    nats:
      condition: service_started

services:
  sampler:
    <<: *service
    command: [serve, sampler, --host, 0.0.0.0]
    environment:
      <<: *settings
      OPENAI_BASE_URL: ${OPENAI_BASE_URL:-}
      OPENAI_API_KEY: ${OPENAI_API_KEY:-}
      KGAUDIT_JUDGE_CONCURRENCY: ${KGAUDIT_JUDGE_CONCURRENCY:-}
      KGAUDIT_JUDGE_TIMEOUT: ${KGAUDIT_JUDGE_TIMEOUT:-}
    volumes: ["graphs:/data"]

  helper:
    <<: *service
    command: [serve, helper, --host, 0.0.0.0]

  collector:
    <<: *service
    command: [serve, collector, --host, 0.0.0.0]

  gateway:
    <<: *locked-down
    image: nginx:1.28-alpine
    user: "101:101"
    entrypoint: [nginx, -p, /tmp, -e, stderr, -c, /etc/gateway/nginx.conf]
    ports: ["${KGAUDIT_LISTEN:-127.0.0.1:8080}:8080"]
    volumes:
      - ./gateway/nginx.conf:/etc/gateway/nginx.conf:ro
      - ./gateway/compose.conf:/etc/gateway/site.conf:ro
    depends_on: [sampler, helper, collector]

  postgres:
    image: postgres:15-bookworm
    restart: unless-stopped
    command: [postgres, -c, max_connections=200]
    environment:
      POSTGRES_USER: kgaudit
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, kgaudit]
      interval: 2s
      retries: 30

  # Each message stays in its sender's outbox until it is acknowledged, so the bus needs no volume.
  nats:
    <<: *locked-down
    image: nats:2.10-alpine
    user: "10001:10001"
    command: [nats-server, -js, -sd, /tmp, --user, kgaudit, --pass, "${NATS_PASSWORD:?set it in deploy/.env}"]

volumes:
  graphs:
  postgres:
