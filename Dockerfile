FROM node:22-bookworm-slim AS node

FROM rust:1.95-bookworm AS build
COPY --from=node /usr/local /opt/node
ENV PATH=/opt/node/bin:$PATH
RUN apt-get update && apt-get install --yes --no-install-recommends python3-venv
WORKDIR /source
COPY . .
RUN cargo xtask dist \
 && mkdir /installed \
 && tar -xzf target/dist/toolvouch-*.tar.gz --strip-components 1 --no-same-owner -C /installed

FROM debian:bookworm-slim
# More Debian packages, such as chromium for sign-in checks, or nodejs for stdio servers.
ARG PACKAGES=""
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates tini $PACKAGES \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --create-home --uid 10001 toolvouch \
 && install --directory --owner toolvouch --mode 700 /data
COPY --from=build /installed /usr/local
USER 10001
WORKDIR /home/toolvouch
# On this address the server refuses npm packages, unless the container may create user namespaces or
# TOOLVOUCH_ALLOW_WEAK_ISOLATION is set.
ENV TOOLVOUCH_DATA=/data TOOLVOUCH_HOST=0.0.0.0
VOLUME /data
EXPOSE 7420
# tini reaps what a server under test leaves behind.
ENTRYPOINT ["tini", "--", "toolvouch"]
CMD ["serve"]
