ARG BASE=debian:bookworm-slim
FROM ${BASE}
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
    g++ make cmake ccache pkg-config libgrpc++-dev libprotobuf-dev protobuf-compiler-grpc \
 && rm -rf /var/lib/apt/lists/* /var/cache/apt/archives/*.deb
ENV CMAKE_CXX_COMPILER_LAUNCHER=ccache
COPY kit/ warm /bot/
RUN sh /bot/warm /tmp/.cache
