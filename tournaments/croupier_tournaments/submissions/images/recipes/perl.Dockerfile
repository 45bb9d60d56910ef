ARG BASE=debian:bookworm-slim
FROM ${BASE}
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
    perl \
 && rm -rf /var/lib/apt/lists/* /var/cache/apt/archives/*.deb
