# export NEO4J_PASSWORD=...                        8 or more characters, no slash
# docker compose up -d neo4j                       a Neo4j alone, at bolt://127.0.0.1:7687 and http://127.0.0.1:7474
# DOCS=~/notes docker compose run --rm graph-sync  Neo4j, and a refresh of that folder
# docker compose run --rm graph-sync search WORDS  any other command
# DOCS=~/notes docker compose up -d serve          the pages, the API and MCP at http://127.0.0.1:7878, kept in step
# docker compose exec serve cat .graph-sync/token  the token, unless GRAPH_SYNC_TOKEN gives one
# DOCS=~/notes docker compose run --rm coordinator Temporal, two workers, and a refresh through them under examples/workers.yaml
name: graph-sync

services:
  neo4j:
    image: neo4j:5.26.30-community
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?set NEO4J_PASSWORD to a password of 8 or more characters}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_server_memory_heap_max__size: 1g
      NEO4J_server_memory_pagecache_size: 512m
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    volumes:
      - neo4j:/data
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://127.0.0.1:7474"]
      interval: 3s
      retries: 60
    stop_grace_period: 1m

  graph-sync: &graph-sync
    build: .
    command: [refresh, /docs]
    environment:
      NEO4J_URI: bolt://neo4j:7687
      NEO4J_PASSWORD: ${NEO4J_PASSWORD}
      GRAPH_SYNC_TOKEN: ${GRAPH_SYNC_TOKEN:-}
    volumes:
      - state:/data
      - &docs
        type: bind
        source: ${DOCS:-./examples/handbook}
        target: /docs
        read_only: true
        # A mistyped path must fail, not mount a new empty folder.
        bind: {create_host_path: false}
    depends_on:
      neo4j:
        condition: service_healthy

  serve:
    <<: *graph-sync
    profiles: [serve]
    command: [serve, --watch, /docs, --listen, "0.0.0.0:7878", --public-url, "http://127.0.0.1:7878", --quiet, --log-level, info]
    ports:
      - 127.0.0.1:7878:7878
    healthcheck:
      # The image has no HTTP client.
      test: [CMD, bash, -c, "exec 3<>/dev/tcp/127.0.0.1/7878 && printf 'GET /healthz HTTP/1.0\\r\\nHost: localhost\\r\\n\\r\\n' >&3 && grep -q '^HTTP/1.0 200' <&3"]
    restart: unless-stopped
    stop_grace_period: 1m

  # This is the development server, which has no sign-in. It is reached only from the other services.
  temporal:
    image: temporalio/temporal:1.7.0
    profiles: [workers]
    command: [server, start-dev, --ip, 0.0.0.0, --headless]
    healthcheck:
      test: [CMD, temporal, operator, cluster, health]
      interval: 3s
      retries: 60

  worker:
    build: .
    profiles: [workers]
    command: [worker, --config, /etc/graph-sync.yaml]
    volumes:
      - state:/data
      - &settings ./examples/workers.yaml:/etc/graph-sync.yaml:ro
    depends_on:
      temporal:
        condition: service_healthy
    deploy: {replicas: 2}
    restart: unless-stopped
    stop_grace_period: 10m

  coordinator:
    <<: *graph-sync
    profiles: [workers]
    command: [refresh, --config, /etc/graph-sync.yaml]
    volumes: ["state:/data", *docs, *settings]
    depends_on:
      neo4j:
        condition: service_healthy
      worker:
        condition: service_started

volumes:
  neo4j:
  state:
