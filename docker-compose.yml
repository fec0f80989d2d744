# naim with PostgreSQL, Temporal and three simulated routers. docs/deployment.md says how to start it.
name: naim

x-hardened: &hardened
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-image: &image
  <<: *hardened
  build: .
  init: true

x-naim: &naim
  <<: *image
  configs: [{ source: naim, target: /etc/naim/naim.yaml }]
  environment:
    NAIM_STORE_URL: postgresql://naim@postgres/naim
    PGPASSWORD: ${NAIM_DB_PASSWORD:?set it in .env, as docs/deployment.md shows}
  stop_grace_period: 30s

x-worker: &worker
  <<: *naim
  # The lab listens on loopback only. With real devices, remove this line.
  network_mode: service:lab
  volumes: [keys:/srv/keys, worker-state:/srv/state, "lab:/srv/lab:ro"]
  depends_on:
    temporal: { condition: service_healthy }
    lab: { condition: service_healthy, restart: true }

services:
  postgres:
    <<: *hardened
    image: postgres:16
    user: postgres
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: ${TEMPORAL_DB_PASSWORD:?set it in .env, as docs/deployment.md shows}
      NAIM_DB_PASSWORD: ${NAIM_DB_PASSWORD:?set it in .env, as docs/deployment.md shows}
    configs: [{ source: database, target: /docker-entrypoint-initdb.d/naim.sql }]
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=temporal]
      interval: 5s
      start_period: 60s

  temporal:
    <<: *hardened
    image: temporalio/auto-setup:1.29.1
    environment:
      DB: postgres12
      DB_PORT: "5432"
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: ${TEMPORAL_DB_PASSWORD:?set it in .env, as docs/deployment.md shows}
      DEFAULT_NAMESPACE_RETENTION: 720h
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/naim.yaml
    configs: [{ source: temporal, target: /etc/temporal/naim.yaml }]
    depends_on:
      postgres: { condition: service_healthy }
    healthcheck:
      test: [CMD, temporal, operator, namespace, describe, --address=temporal:7233, --namespace=default]
      interval: 5s
      start_period: 120s

  temporal-ui:
    <<: *hardened
    image: temporalio/ui:2.34.0
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    ports: ["127.0.0.1:8233:8080"]
    depends_on:
      temporal: { condition: service_healthy }

  lab:
    <<: *image
    command: [lab, /srv/lab]
    volumes: [lab:/srv/lab]
    healthcheck:
      test: [CMD, test, -f, /srv/lab/lab_devices.csv]
      interval: 5s
      start_period: 60s

  worker-1:
    <<: *worker
    command: [worker, --monitor, "9464"]
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:9464/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]

  worker-2:
    <<: *worker
    command: [worker, --monitor, "9465"]
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:9465/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]

  # Within its container the MCP server listens beyond loopback, so it needs TLS.
  certificate:
    <<: *image
    restart: "no"
    entrypoint: [sh, -ec]
    command:
      - >-
        test -f /srv/tls/cert.pem ||
        openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 825 -subj /CN=localhost
        -addext subjectAltName=DNS:localhost -keyout /srv/tls/key.pem -out /srv/tls/cert.pem
    volumes: [tls:/srv/tls]

  mcp:
    <<: *naim
    command: [serve, --http, "0.0.0.0:8830", --monitor, "9464"]
    ports: ["127.0.0.1:8830:8830"]
    # It has a state folder of its own, and so no key that can approve.
    volumes: [keys:/srv/keys, "tls:/srv/tls:ro", "lab:/srv/lab:ro"]
    depends_on:
      temporal: { condition: service_healthy }
      lab: { condition: service_healthy }
      certificate: { condition: service_completed_successfully }
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:9464/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]

configs:
  naim:
    content: |
      state: /srv/state
      inventory: [/srv/lab/lab_devices.csv]
      store: { url_env: NAIM_STORE_URL, keys_file: /srv/keys/keys.json }
      temporal: { address: "temporal:7233", ui: "http://localhost:8233" }
      http:
        url: https://localhost:8830/mcp
        tls: { cert_file: /srv/tls/cert.pem, key_file: /srv/tls/key.pem }
      access:
        principals:
          assistant:
            roles: [writer]
            token_sha256: ["${NAIM_TOKEN_SHA256:?set it in .env, as docs/deployment.md shows}"]
  database:
    content: |
      \getenv password NAIM_DB_PASSWORD
      create role naim login password :'password';
      create database naim owner naim;
  temporal:
    content: |
      history.transferProcessorMaxPollRPS: [{ value: 2000 }]
      system.enableActivityEagerExecution: [{ value: true }]

volumes:
  postgres:
  keys:
  worker-state:
  tls:
  lab:
