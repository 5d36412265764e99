# The image has no Java, so it needs NEO4J_URI. docker-compose.yml supplies a server.
FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY . .
ARG COMMIT=unknown
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=1 GOTOOLCHAIN=auto go build -trimpath -ldflags "-s -w -X main.commit=$COMMIT" -o /graph-sync ./cmd/graph-sync

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates git git-lfs openssh-client rclone pandoc tesseract-ocr tesseract-ocr-eng \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --create-home --home-dir /data graph-sync
COPY --from=build /graph-sync /usr/local/bin/graph-sync
USER graph-sync
# The state folder and the cache go here.
WORKDIR /data
VOLUME /data
ENTRYPOINT ["graph-sync"]
CMD ["--help"]
