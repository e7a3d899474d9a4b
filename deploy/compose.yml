# A cluster on one host. Its settings go in deploy/.env: see docs/deployment.md.
name: doslova

x-doslova: &doslova
  image: doslova
  pull_policy: never
  init: true
  restart: unless-stopped
  # Compose itself reads .env only to fill in ${...}. This passes every setting to the containers.
  env_file:
    - path: .env
      required: false
  environment:
    DOSLOVA_PUBLIC_URL: ${DOSLOVA_PUBLIC_URL:?Set it in deploy/.env}
    DOSLOVA_SECRET_KEY: ${DOSLOVA_SECRET_KEY:?Set it in deploy/.env}
    DOSLOVA_DATABASE_URL: ${DOSLOVA_DATABASE_URL:-postgres://doslova:${POSTGRES_PASSWORD}@postgres/doslova}
    DOSLOVA_REDIS_URL: ${DOSLOVA_REDIS_URL:-redis://redis/0}
    DOSLOVA_SEARCH_URL: ${DOSLOVA_SEARCH_URL:-http://elasticsearch:9200}
    DOSLOVA_FILES: ${DOSLOVA_FILES:-/files}
    # The volume's mount point, which a value in .env must not move.
    DOSLOVA_DATA: /data
    # Only the proxy can reach the web processes, so its word on a client's address holds.
    FORWARDED_ALLOW_IPS: "*"
  volumes:
    - files:/files
    - models:/models
    - /data
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_started
    elasticsearch:
      condition: service_started

services:
  web:
    <<: *doslova
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    command: serve --only web --host 0.0.0.0
    deploy:
      replicas: 2
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
      start_period: 1m

  edits:
    <<: *doslova
    command: serve --only edits --only listening
    deploy:
      replicas: 2

  heavy:
    <<: *doslova
    command: serve --only jobs
    cpu_shares: 128

  scheduler:
    <<: *doslova
    command: serve --only scheduler

  postgres:
    image: postgres:17
    restart: unless-stopped
    command: postgres -c max_connections=200
    environment:
      POSTGRES_USER: doslova
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in deploy/.env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, doslova]
      interval: 5s

  redis:
    image: redis:8
    restart: unless-stopped
    # Nothing in it has to outlive a restart.
    command: [redis-server, --save, ""]

  elasticsearch:
    image: elasticsearch:9.1.5
    restart: unless-stopped
    environment:
      discovery.type: single-node
      xpack.security.enabled: "false"
      ingest.geoip.downloader.enabled: "false"
      ES_JAVA_OPTS: -Xms2g -Xmx2g
    volumes:
      - search:/usr/share/elasticsearch/data

  proxy:
    image: caddy:2
    restart: unless-stopped
    environment:
      DOSLOVA_PUBLIC_URL: ${DOSLOVA_PUBLIC_URL}
      CADDY_OPTIONS: ${CADDY_OPTIONS:-}
      DOSLOVA_UPSTREAMS: doslova-web-1:8000 doslova-web-2:8000
    ports: ["80:80", "443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data

volumes:
  certificates:
  files:
  models:
  postgres:
  search:
