ARG BASE=debian:bookworm-slim
FROM ${BASE}
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
    protobuf-compiler \
 && rm -rf /var/lib/apt/lists/* /var/cache/apt/archives/*.deb
COPY fetched/ /opt/croupier/
ENV PATH=/opt/croupier/go/bin:$PATH GOMODCACHE=/opt/croupier/modules \
    GOPROXY=off GOSUMDB=off GOTOOLCHAIN=local CGO_ENABLED=0
COPY kit/ warm /bot/
RUN sh /bot/warm /tmp/.cache
