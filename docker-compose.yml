# Start it:                docker compose up -d
# Read the admin token:    docker compose exec gateway cat /data/admin.token
# Use the command line:    docker compose exec gateway gateway agents list
#
# The master key and the admin token are made once, in the gateway-data volume.
# Back it up with redis-data: the stored Cradle keys cannot be opened without the master key.
name: cradle-gateway

services:
  gateway:
    build: .
    restart: unless-stopped
    ports:
      - "127.0.0.1:8300:8300"
    environment:
      GATEWAY_REDIS: redis://redis:6379
      # These pass through from your environment or .env, if they are set there.
      GATEWAY_CRADLE:
      GATEWAY_MASTER_KEY:
      GATEWAY_ADMIN_TOKEN:
      GATEWAY_CONFIG: # a path inside the container, so mount the file too
    volumes:
      - gateway-data:/data
    networks: [default, store]
    depends_on:
      redis:
        condition: service_healthy
    stop_grace_period: 1m
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  redis:
    image: redis:8
    restart: unless-stopped
    command: [redis-server, --appendonly, "yes", --appendfsync, always, --save, "", --maxmemory-policy, noeviction]
    volumes:
      - redis-data:/data
    networks: [store]
    healthcheck:
      # PONG comes only once the data has loaded.
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 2s
      start_period: 5m

networks:
  store:
    internal: true

volumes:
  gateway-data:
  redis-data:
