# NEWSSPOT_PASSWORD=... POSTGRES_PASSWORD=... docker compose -f deploy/compose.yaml up --build --scale work=2
name: newsspot

x-role: &role
  image: newsspot
  build: { context: .., dockerfile: deploy/Dockerfile }
  restart: unless-stopped
  init: true
  stop_grace_period: 30s
  cap_drop: [ALL]
  configs: [{ source: roles, target: /etc/newsspot/roles.toml }]
  environment:
    NEWSSPOT_PASSWORD: ${NEWSSPOT_PASSWORD:?set a password of 8 characters or more for the web console}
    NEWSSPOT_DATA: postgresql://newsspot@postgres/newsspot
    PGPASSWORD: ${POSTGRES_PASSWORD:?set a password for the database}

x-with-archive: &with-archive
  <<: *role
  depends_on: { postgres: { condition: service_healthy } }

services:
  kafka:
    image: apache/kafka:4.4.0
    restart: unless-stopped
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_LOG_DIRS: /var/lib/kafka/data
  postgres:
    image: postgres:18
    restart: unless-stopped
    shm_size: 256m
    volumes: ["archive:/var/lib/postgresql"]
    environment:
      POSTGRES_USER: newsspot
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set a password for the database}
    healthcheck: { test: [CMD, pg_isready, --host, 127.0.0.1, --username, newsspot], interval: 5s }
  ingest:
    <<: *role
    command: [ingest, /etc/newsspot/roles.toml]
    volumes: ["recordings:/data"]
    ports: ["127.0.0.1:5000:5000/udp"]
  work:
    <<: *role
    command: [work, /etc/newsspot/roles.toml]
  speech:  # started with --profile speech, for channels with speech = true
    <<: *role
    command: [work, /etc/newsspot/roles.toml, --speech]
    profiles: [speech]
  sink:
    <<: *with-archive
    command: [sink, /etc/newsspot/roles.toml]
    deploy: { replicas: 2 }
  web:
    <<: *with-archive
    command: [serve, --host, 0.0.0.0]
    ports: ["127.0.0.1:8765:8765"]

configs:
  roles: { file: roles.toml }

volumes: { kafka: {}, recordings: {}, archive: {} }
