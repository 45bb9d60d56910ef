ARG BASE=debian:bookworm-slim
FROM ${BASE}
COPY fetched/ /opt/croupier/
ENV PATH=/opt/croupier/node/bin:$PATH npm_config_offline=true npm_config_update_notifier=false
COPY kit/ warm /bot/
RUN cp -a /opt/croupier/warm/tmp/.npm /tmp && sh /bot/warm
