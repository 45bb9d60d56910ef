ARG BASE=debian:bookworm-slim
FROM ${BASE}
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
    python3 python-is-python3 \
 && rm -rf /var/lib/apt/lists/* /var/cache/apt/archives/*.deb
COPY fetched/ /opt/croupier/
# The root is read-only, so what is not compiled here is compiled at every start.
RUN python -m compileall -q -j 0 -x /tests/ --invalidation-mode unchecked-hash /opt/croupier; \
    printf '%s\n' /opt/croupier/packages /opt/croupier/sdk \
    >/usr/lib/python3/dist-packages/croupier.pth
COPY sdk/ /opt/croupier/sdk/
RUN python -m compileall -q --invalidation-mode unchecked-hash /opt/croupier/sdk \
 && python -c 'import croupier_bot, grpc, numpy'
