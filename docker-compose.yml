# docker compose up                       three masters and three replicas, on ports 7000-7005
# docker compose --profile replica up     a master and two replicas, on 6379-6381
# docker compose --profile sentinel up    a master and two replicas on 6382-6384, and three sentinels on 26379-26381
#
# Each has a dashboard, on port 8001, 8002 and 8003, whose log has the link to log in with.
#
# Redirections and Sentinel hand out the addresses that nodes use among themselves. So that those work on the host too, the
# nodes of a topology share one container's network, and know each other as 127.0.0.1 and the port that is published.
name: cinnabar

x-container: &container
  image: cinnabar
  pull_policy: never
  init: true
  restart: unless-stopped
  security_opt: ["no-new-privileges"]
  cap_drop: [ALL]

x-network: &network
  <<: *container
  build:
    context: .
    args: [NODE_IMAGE, DIST]
  command: [sleep, infinity]

x-health: &health
  interval: 5s
  timeout: 5s
  retries: 6
  start_period: 30s

# Failovers are recorded in the configuration file, so it lives in the volume, and FIRST_CONFIG only starts it off.
# Published ports are reached from outside the container, which protected mode would refuse.
x-node: &node
  <<: *container
  stop_grace_period: 1m
  entrypoint:
    - sh
    - -c
    - |
      [ -f redis.conf ] || echo "$$FIRST_CONFIG" > redis.conf
      exec "$$0" redis.conf --port "$$PORT" --protected-mode no "$$@"
  healthcheck:
    <<: *health
    test: redis-cli -e -p "$$PORT" ping

# A service with the empty profile starts when no profile is named.
x-cluster-node: &cluster-node
  <<: *node
  profiles: ["", cluster]
  network_mode: service:cluster
  command: redis-server --appendonly yes --cluster-enabled yes --cluster-node-timeout 2000

x-replica-node: &replica-node
  <<: *node
  profiles: [replica]
  network_mode: service:replica
  command: redis-server --appendonly yes

x-watched-node: &watched-node
  <<: *node
  profiles: [sentinel]
  network_mode: service:sentinel
  command: redis-server --appendonly yes --min-replicas-to-ack 1

x-sentinel-node: &sentinel-node
  <<: *watched-node
  command: redis-sentinel

x-sentinel-config: &sentinel-config |
  sentinel monitor mymaster 127.0.0.1 6382 2
  sentinel down-after-milliseconds mymaster 2000
  sentinel failover-timeout mymaster 10000

x-dashboard: &dashboard
  <<: *container
  entrypoint: [cinnabar-dashboard, --bind, 0.0.0.0, --dir, /data]
  environment: [CINNABAR_DASHBOARD_PASSWORD, CINNABAR_DASHBOARD_METRICS_TOKEN]

services:
  cluster:
    <<: *network
    profiles: ["", cluster]
    ports: ["127.0.0.1:7000-7005:7000-7005", "127.0.0.1:8001:8001"]
    command:
      - sh
      - -c
      - >
        for attempt in 1 2 3; do
        cluster-trib create --if-needed --yes --replicas 1
        127.0.0.1:7000 127.0.0.1:7001 127.0.0.1:7002 127.0.0.1:7003 127.0.0.1:7004 127.0.0.1:7005 && break;
        done;
        exec sleep infinity
    # Slots are given out last, so this fails until every master has its replica.
    healthcheck:
      <<: *health
      test: cluster-trib check 127.0.0.1:7000
  cluster-7000:
    <<: *cluster-node
    environment: { PORT: 7000 }
    volumes: ["cluster-7000:/data"]
  cluster-7001:
    <<: *cluster-node
    environment: { PORT: 7001 }
    volumes: ["cluster-7001:/data"]
  cluster-7002:
    <<: *cluster-node
    environment: { PORT: 7002 }
    volumes: ["cluster-7002:/data"]
  cluster-7003:
    <<: *cluster-node
    environment: { PORT: 7003 }
    volumes: ["cluster-7003:/data"]
  cluster-7004:
    <<: *cluster-node
    environment: { PORT: 7004 }
    volumes: ["cluster-7004:/data"]
  cluster-7005:
    <<: *cluster-node
    environment: { PORT: 7005 }
    volumes: ["cluster-7005:/data"]
  cluster-dashboard:
    <<: *dashboard
    profiles: ["", cluster]
    network_mode: service:cluster
    command: --port 8001 127.0.0.1:7000
    volumes: ["cluster-dashboard:/data"]

  replica:
    <<: *network
    profiles: [replica]
    ports: ["127.0.0.1:6379-6381:6379-6381", "127.0.0.1:8002:8002"]
  replica-6379:
    <<: *replica-node
    environment: { PORT: 6379 }
    volumes: ["replica-6379:/data"]
  replica-6380:
    <<: *replica-node
    environment: { PORT: 6380, FIRST_CONFIG: replicaof 127.0.0.1 6379 }
    volumes: ["replica-6380:/data"]
  replica-6381:
    <<: *replica-node
    environment: { PORT: 6381, FIRST_CONFIG: replicaof 127.0.0.1 6379 }
    volumes: ["replica-6381:/data"]
  replica-dashboard:
    <<: *dashboard
    profiles: [replica]
    network_mode: service:replica
    command: --port 8002 127.0.0.1:6379
    volumes: ["replica-dashboard:/data"]

  sentinel:
    <<: *network
    profiles: [sentinel]
    ports: ["127.0.0.1:6382-6384:6382-6384", "127.0.0.1:26379-26381:26379-26381", "127.0.0.1:8003:8003"]
  watched-6382:
    <<: *watched-node
    environment: { PORT: 6382 }
    volumes: ["watched-6382:/data"]
  watched-6383:
    <<: *watched-node
    environment: { PORT: 6383, FIRST_CONFIG: replicaof 127.0.0.1 6382 }
    volumes: ["watched-6383:/data"]
  watched-6384:
    <<: *watched-node
    environment: { PORT: 6384, FIRST_CONFIG: replicaof 127.0.0.1 6382 }
    volumes: ["watched-6384:/data"]
  sentinel-26379:
    <<: *sentinel-node
    environment: { PORT: 26379, FIRST_CONFIG: *sentinel-config }
    volumes: ["sentinel-26379:/data"]
  sentinel-26380:
    <<: *sentinel-node
    environment: { PORT: 26380, FIRST_CONFIG: *sentinel-config }
    volumes: ["sentinel-26380:/data"]
  sentinel-26381:
    <<: *sentinel-node
    environment: { PORT: 26381, FIRST_CONFIG: *sentinel-config }
    volumes: ["sentinel-26381:/data"]
  sentinel-dashboard:
    <<: *dashboard
    profiles: [sentinel]
    network_mode: service:sentinel
    command: --port 8003 127.0.0.1:26379
    volumes: ["sentinel-dashboard:/data"]

volumes:
  cluster-7000:
  cluster-7001:
  cluster-7002:
  cluster-7003:
  cluster-7004:
  cluster-7005:
  replica-6379:
  replica-6380:
  replica-6381:
  watched-6382:
  watched-6383:
  watched-6384:
  sentinel-26379:
  sentinel-26380:
  sentinel-26381:
  cluster-dashboard:
  replica-dashboard:
  sentinel-dashboard:
