# A small cluster on one machine:  ./make-secrets && docker compose up --build --wait
name: factdesk

x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-node: &node
  <<: *confined
  image: factdesk
  pull_policy: never
  tmpfs: ["/tmp:mode=1777"]
  shm_size: 256m
  stop_grace_period: 30s

x-ray: &ray
  RAY_ADDRESS: ray-head:6379
  RAY_AUTH_TOKEN: &ray-token ${RAY_AUTH_TOKEN:?run ./make-secrets}

services:
  gateway:
    <<: *node
    build: { context: .., dockerfile: deploy/Dockerfile }
    command: [start-node, gateway, --host, 0.0.0.0]
    env_file: [config/factdesk.env, .env]
    environment:
      <<: *ray
      FACTDESK_DATABASE_URL: postgresql://factdesk:${POSTGRES_PASSWORD:?run ./make-secrets}@postgres:5432/factdesk
      FACTDESK_NATS_URL: nats://factdesk:${NATS_PASSWORD:?run ./make-secrets}@nats:4222
    # The only published port. It speaks plain HTTP, so put a proxy with TLS in front.
    ports: ["${GATEWAY_ADDRESS:-127.0.0.1:8000}:8000"]
    networks: [work, data]
    depends_on:
      ray-head: { condition: service_healthy }
      postgres: { condition: service_healthy }
      nats: { condition: service_started }
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as u; u.build_opener(u.ProxyHandler({})).open("http://127.0.0.1:8000/readyz")
      interval: 10s
      timeout: 10s
      start_period: 3m

  ray-head:
    <<: *node
    command: [start-node, head]
    environment:
      RAY_AUTH_TOKEN: *ray-token
    networks: [work]
    healthcheck:
      test: [CMD, bash, -c, ": < /dev/tcp/ray-head/6379"]
      interval: 5s
      start_period: 1m

  ray-worker:
    <<: *node
    command: [start-node, worker]
    environment: *ray
    networks: [work, data]
    depends_on:
      ray-head: { condition: service_healthy }

  nats:
    <<: *confined
    image: nats:2.11-alpine
    user: "10001:10001"
    command: [--config, /etc/nats/nats.conf]
    environment:
      QUOTED_PASSWORD: '"${NATS_PASSWORD:?run ./make-secrets}"'
    volumes: ["./config/nats.conf:/etc/nats/nats.conf:ro"]
    # The database knows what is unfinished, so these files need not outlast the container.
    tmpfs: ["/data:mode=1777"]
    networks: [data]

  postgres:
    <<: *confined
    image: postgres:17-bookworm
    user: "999:999"
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_USER: factdesk
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run ./make-secrets}
    volumes: ["postgres:/var/lib/postgresql/data"]
    tmpfs: ["/tmp:mode=1777", "/var/run/postgresql:mode=1777"]
    shm_size: 256m
    networks: [data]
    healthcheck:
      # Over TCP: while the image makes the database, it already answers on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, factdesk]
      interval: 5s
      start_period: 1m

  searxng:
    <<: *confined
    # Its engines break as search sites change, so an old version is worse than a new one.
    image: searxng/searxng:latest
    user: "977:977"
    environment:
      SEARXNG_SECRET: ${SEARXNG_SECRET:?run ./make-secrets}
    volumes: ["./config/searxng.yml:/etc/searxng/settings.yml:ro"]
    tmpfs: ["/tmp:mode=1777"]
    networks: [work]

networks:
  work: {} # can reach out, for pages and models
  data: { internal: true }

volumes:
  postgres: {}
