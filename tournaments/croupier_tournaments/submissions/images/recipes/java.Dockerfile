ARG BASE=debian:bookworm-slim
FROM ${BASE}
RUN mkdir -p /usr/share/man/man1 && apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
    openjdk-17-jdk-headless maven \
 && rm -rf /var/lib/apt/lists/* /var/cache/apt/archives/*.deb
COPY fetched/ /opt/croupier/
# A build is too short to repay the optimising compiler. Without it, Maven takes half the CPU time.
ENV MAVEN_OPTS="-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
COPY kit/ warm /bot/
RUN cp /opt/croupier/settings.xml /etc/maven/settings.xml && sh /bot/warm
