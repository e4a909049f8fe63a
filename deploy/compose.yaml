# docker compose -f deploy/compose.yaml up --build --scale worker=2
# The token: docker compose -f deploy/compose.yaml exec server cat /var/lib/svmpool/admin.token
name: svmpool

x-common: &common
  image: svmpool:cpu
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  server:
    <<: *common
    build:
      context: ..
      dockerfile: deploy/Containerfile
    environment:
      SVMPOOL_WORKERS: none
      # The port below is on the host's loopback. Put a proxy with TLS before it for other hosts.
      SVMPOOL_TLS_PROXY: "yes"
      SVMPOOL_WORKER_LISTEN: tcp://0.0.0.0:8081
      SVMPOOL_WORKER_KEY_FILE: /run/svmpool-keys/worker.key
    ports: ["127.0.0.1:8080:8080"]
    volumes:
      - data:/var/lib/svmpool
      - keys:/run/svmpool-keys
    healthcheck:
      test: [CMD, curl, -fsS, "http://127.0.0.1:8080/readyz"]
      interval: 5s

  worker:
    <<: *common
    pull_policy: never
    command: [svmpool-worker]
    environment:
      SVMPOOL_SERVER: tcp://server:8081
      SVMPOOL_KEY_FILE: /run/svmpool-keys/worker.key
      SVMPOOL_HEALTH_FILE: /tmp/connected
    healthcheck:
      test: find /tmp/connected -newermt "-10 seconds" | grep -q .
    volumes:
      - cache:/var/cache/svmpool
      - keys:/run/svmpool-keys:ro
    depends_on:
      server: {condition: service_healthy}

volumes:
  data:
  keys:
  cache:
