# Put POSTGRES_PASSWORD=<a long random one> in .env, then:
#   docker compose up --detach --scale worker=2
#   docker compose exec api evenhand keys create --role admin

x-evenhand: &evenhand
  build: .
  init: true
  restart: unless-stopped
  # Each worker finishes the CV that it is on.
  stop_grace_period: 45s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes:
    - models:/var/cache/evenhand
  environment: &environment
    EVENHAND_DATABASE_URL: postgresql://evenhand@postgres/evenhand
    # Apart from the URL, so that it may hold any character.
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
  depends_on:
    postgres:
      condition: service_healthy

services:
  postgres:
    image: postgres:16
    restart: unless-stopped
    # Otherwise errors are logged with the statement and the row's values.
    command: [postgres, -c, log_error_verbosity=terse, -c, log_min_error_statement=panic]
    environment:
      POSTGRES_USER: evenhand
      POSTGRES_PASSWORD: *password
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP: while it first sets up, it answers on its socket only.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=evenhand]
      interval: 5s
      retries: 12

  api:
    <<: *evenhand
    environment:
      <<: *environment
      EVENHAND_WORKERS: "0"
    ports:
      # Loopback only. Put a proxy with TLS in front of it.
      - "127.0.0.1:8000:8000"

  worker:
    <<: *evenhand
    command: [worker]
    healthcheck:
      test: [CMD, evenhand, doctor]
      interval: 2m
      start_period: 10m

volumes:
  database:
  models:
