# Laid over compose.yaml, this runs each service under a PostgreSQL role of its own: see docs/operations.md.
x-after-roles: &after-roles
  depends_on:
    roles:
      condition: service_completed_successfully

services:
  # The only container that connects as the database's owner. It also takes backups.
  owner:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    command: [migrate]
    environment:
      KGAUDIT_DATABASE_URL: postgresql://kgaudit:${POSTGRES_PASSWORD:?set it in deploy/.env}@postgres/kgaudit
    volumes: ["graphs:/data"]
    depends_on:
      postgres:
        condition: service_healthy

  roles:
    image: postgres:15-bookworm
    entrypoint: [psql, --host=postgres, --username=kgaudit, --set=ON_ERROR_STOP=1, --file=/roles.sql]
    command:
      - --command=ALTER ROLE kgaudit_sampler PASSWORD '${SAMPLER_PASSWORD:?set it in deploy/.env}'
      - --command=ALTER ROLE kgaudit_helper PASSWORD '${HELPER_PASSWORD:?set it in deploy/.env}'
      - --command=ALTER ROLE kgaudit_collector PASSWORD '${COLLECTOR_PASSWORD:?set it in deploy/.env}'
    environment:
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    volumes: ["./roles.sql:/roles.sql:ro"]
    depends_on:
      owner:
        condition: service_completed_successfully

  sampler:
    <<: *after-roles
    environment:
      KGAUDIT_DATABASE_URL: postgresql://kgaudit_sampler:${SAMPLER_PASSWORD:?set it in deploy/.env}@postgres/kgaudit

  helper:
    <<: *after-roles
    environment:
      KGAUDIT_DATABASE_URL: postgresql://kgaudit_helper:${HELPER_PASSWORD:?set it in deploy/.env}@postgres/kgaudit

  collector:
    <<: *after-roles
    environment:
      KGAUDIT_DATABASE_URL: postgresql://kgaudit_collector:${COLLECTOR_PASSWORD:?set it in deploy/.env}@postgres/kgaudit
