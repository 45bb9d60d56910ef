ARG BASE=debian:bookworm-slim
FROM ${BASE}
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
    gcc libc6-dev \
 && rm -rf /var/lib/apt/lists/* /var/cache/apt/archives/*.deb
COPY fetched/ /opt/croupier/
ENV PATH=/opt/croupier/rust/bin:$PATH CARGO_NET_OFFLINE=true CARGO_BUILD_JOBS=2
COPY kit/ warm /bot/
# Cargo finds its settings above the bot's folder. The kit's own program must not be left to run.
RUN mkdir /.cargo && cp /opt/croupier/cargo.toml /.cargo/config.toml \
 && sh /bot/warm /bot/target \
 && find /opt/croupier/warm/bot/target -mindepth 2 -maxdepth 2 -type f -delete
