-- Gives each service a role that can use only its own tables, and read `tokens` to check a caller.
-- Run it as the database's owner after each `kgaudit migrate` and `kgaudit restore`. docs/operations.md has the steps.
-- Roles belong to the whole server, so change the prefix for a second installation on it.
DO $$
DECLARE
  prefix CONSTANT text := 'kgaudit_';
  service text;
  login text;
  owned record;
BEGIN
  FOREACH service IN ARRAY ARRAY['sampler', 'helper', 'collector'] LOOP
    login := prefix || service;
    IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = login) THEN
      EXECUTE format('CREATE ROLE %I LOGIN', login);
    END IF;
    EXECUTE format('GRANT USAGE ON SCHEMA %I TO %I', current_schema(), login);
    EXECUTE format('GRANT SELECT ON tokens, alembic_version TO %I', login);
    FOR owned IN
      SELECT relname, relkind FROM pg_class
      WHERE relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
        AND relkind IN ('r', 'S')
        AND (starts_with(relname, service || '_') OR (relname = 'tokens' AND service = 'sampler'))
    LOOP
      EXECUTE format(
        CASE owned.relkind
          WHEN 'S' THEN 'GRANT USAGE ON SEQUENCE %I TO %I'
          ELSE 'GRANT SELECT, INSERT, UPDATE, DELETE ON %I TO %I'
        END, owned.relname, login);
    END LOOP;
  END LOOP;
END $$;
