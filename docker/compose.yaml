# Three sites, each with its own network, broker and gateway. Only the gateways reach the uplink.

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # A name that is not the swarm's own is never looked up outside it.
  dns: 127.0.0.1
  # Bounded, because a service whose name is taken exits with 78 each time that it starts.
  restart: on-failure:5
  logging:
    driver: json-file
    options: {max-size: 5m}

x-probe: &probe
  interval: 3s
  timeout: 10s
  start_period: 2m

x-broker: &broker
  <<: *confined
  image: ${MOSQUITTO_IMAGE:-eclipse-mosquitto:2}
  user: "1883:1883"
  entrypoint: [mosquitto, -c, /etc/swarm.conf]
  volumes: ["./mosquitto.conf:/etc/swarm.conf:ro"]
  healthcheck:
    <<: *probe
    test: [CMD, mosquitto_sub, -h, 127.0.0.1, -t, health, -E]

x-foglasso: &foglasso
  <<: *confined
  image: ${FOGLASSO_IMAGE:-foglasso:swarm}
  pull_policy: never

x-service: &service
  <<: *foglasso
  healthcheck:
    <<: *probe
    test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/healthz')"]

x-gateway: &gateway
  <<: *service
  environment:
    FOGLASSO_UPLINK: mqtt://broker
    FOGLASSO_UPLINK_KEEPALIVE: 5s
    FOGLASSO_HTTP: 127.0.0.1:8080

x-healthy: &healthy
  condition: service_healthy

services:
  broker:
    <<: *broker
    networks: [uplink, cloud]
    ports: ["127.0.0.1:${MQTT_PORT:-1883}:1883"]

  coordinator:
    <<: *service
    build:
      context: ..
      dockerfile: docker/Dockerfile
      args: [BASE_IMAGE, PIP_NO_INDEX]
    command: >-
      coordinator --broker mqtt://broker --target east/meter:kw -k 12
      --period 1s --window 600 --flush 5s --http 0.0.0.0:8080
    volumes: ["coordinator:/state"]
    networks: [cloud]
    ports: ["127.0.0.1:${PAGE_PORT:-8080}:8080"]
    depends_on: {broker: *healthy}

  east-broker: {<<: *broker, networks: [east]}
  west-broker: {<<: *broker, networks: [west]}
  north-broker: {<<: *broker, networks: [north]}

  east-gateway:
    <<: *gateway
    command: gateway --name east --sensors mqtt://east-broker
    volumes: ["east:/state"]
    networks: [east, uplink]
    depends_on: {east-broker: *healthy, coordinator: *healthy}

  west-gateway:
    <<: *gateway
    command: gateway --name west --sensors mqtt://west-broker
    volumes: ["west:/state"]
    networks: [west, uplink]
    depends_on: {west-broker: *healthy, coordinator: *healthy}

  north-gateway:
    <<: *gateway
    command: gateway --name north --sensors mqtt://north-broker
    volumes: ["north:/state"]
    networks: [north, uplink]
    depends_on: {north-broker: *healthy, coordinator: *healthy}

  # It starts last, because it sends a whole window at once and the gateways must hear it.
  sensors:
    <<: *foglasso
    command: simulate --sensors mqtt://{site}-broker --gateways 3 --channels 600 --window 600
    networks: [east, west, north]
    depends_on: {east-gateway: *healthy, west-gateway: *healthy, north-gateway: *healthy}

networks:
  east: {internal: true}
  west: {internal: true}
  north: {internal: true}
  uplink: {internal: true}
  cloud: {}

volumes:
  coordinator: {}
  east: {}
  west: {}
  north: {}
