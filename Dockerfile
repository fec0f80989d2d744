FROM node:26-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

# Temporal's worker needs glibc, and the system's certificates for TLS.
FROM node:26-bookworm-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates openssl \
 && rm -rf /var/lib/apt/lists/* \
 && ln -s /app/dist/cli/main.js /usr/local/bin/naim \
 && install -d -o node -g node -m 700 /srv/state /srv/keys /srv/tls /srv/lab
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY --from=build /app/policy policy
COPY --from=build /app/naim-docs naim-docs
COPY --from=build /app/lab/yang lab/yang
RUN chmod 755 dist/cli/main.js
ENV NAIM_CONFIG=/etc/naim/naim.yaml
USER node
ENTRYPOINT ["naim"]
