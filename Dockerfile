# The first stage packs polyseme as a release does; the second needs only that tarball.
FROM node:22-bookworm AS build
RUN apt-get update && apt-get install --yes --no-install-recommends cmake python3-pip
WORKDIR /source
COPY . .
RUN npm pack

FROM node:22-bookworm-slim
WORKDIR /opt/polyseme
# The optional peers are those of `serve` and `worker`. Japanese and Russian need kuromoji and az.
RUN --mount=from=build,source=/source,target=/source \
    npm install --ignore-scripts /source/polyseme-*.tgz fastify prom-client bullmq ioredis \
    && npm cache clean --force
ENV PATH=/opt/polyseme/node_modules/.bin:$PATH
USER node
WORKDIR /home/node
EXPOSE 8080
ENTRYPOINT ["polyseme"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8080"]
