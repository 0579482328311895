# Three nodes with TLS and logins. See docs/deployment.md.
#
#   docker compose run --rm --build admin cluster init --hosts node1,node2,node3 --alias 127.0.0.1 --out cluster
#   docker compose up -d
#   docker compose run --rm admin cluster health --wait --config cluster/admin.properties
name: tideline

x-container: &container
  image: tideline:local
  pull_policy: never
  read_only: true
  # Netty and the codecs unpack their native libraries here.
  tmpfs: /tmp:exec
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-node: &node
  <<: *container
  command: [server, /etc/tideline]
  restart: unless-stopped
  stop_grace_period: 1m

x-settings: &settings
  TIDELINE_CFG_LOG_DIRS: /var/lib/tideline/data
  # SASL_SSL is for other containers, and HOST for programs on this machine, which know a node by another address.
  TIDELINE_CFG_LISTENERS: SASL_SSL://0.0.0.0:9092,HOST://0.0.0.0:19092
  TIDELINE_CFG_LISTENER_SECURITY_PROTOCOL_MAP: HOST:SASL_SSL

services:
  # The tideline command. No other container sees the authority's key or the admin's password.
  admin:
    <<: *container
    build: .
    profiles: [admin]
    command: [--help]
    volumes:
      - secrets:/var/lib/tideline

  node1:
    <<: *node
    environment:
      <<: *settings
      TIDELINE_CFG_ADVERTISED_LISTENERS: SASL_SSL://node1:9092,HOST://127.0.0.1:19092
    ports: ["127.0.0.1:19092:19092"]
    volumes:
      - data1:/var/lib/tideline
      - {type: volume, source: secrets, target: /etc/tideline, read_only: true, volume: {subpath: cluster/node1}}

  node2:
    <<: *node
    environment:
      <<: *settings
      TIDELINE_CFG_ADVERTISED_LISTENERS: SASL_SSL://node2:9092,HOST://127.0.0.1:19093
    ports: ["127.0.0.1:19093:19092"]
    volumes:
      - data2:/var/lib/tideline
      - {type: volume, source: secrets, target: /etc/tideline, read_only: true, volume: {subpath: cluster/node2}}

  node3:
    <<: *node
    environment:
      <<: *settings
      TIDELINE_CFG_ADVERTISED_LISTENERS: SASL_SSL://node3:9092,HOST://127.0.0.1:19094
    ports: ["127.0.0.1:19094:19092"]
    volumes:
      - data3:/var/lib/tideline
      - {type: volume, source: secrets, target: /etc/tideline, read_only: true, volume: {subpath: cluster/node3}}

volumes:
  secrets:
  data1:
  data2:
  data3:
