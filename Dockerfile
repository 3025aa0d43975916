FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /gateway ./cmd/gateway

# Alpine brings root certificates, wget for the health check, and cat to read the admin token.
FROM alpine:3.22
RUN addgroup -g 10001 gateway \
 && adduser -D -H -u 10001 -G gateway gateway \
 && mkdir -m 700 /data \
 && chown gateway:gateway /data
COPY --from=build /gateway /usr/local/bin/gateway
USER 10001:10001
# The image holds no Redis: set GATEWAY_REDIS.
ENV GATEWAY_LISTEN=0.0.0.0:8300 GATEWAY_DATA_DIR=/data
VOLUME /data
EXPOSE 8300
HEALTHCHECK --interval=10s --timeout=5s CMD ["wget", "-q", "-Y", "off", "-O", "/dev/null", "http://127.0.0.1:8300/readyz"]
ENTRYPOINT ["gateway"]
CMD ["serve"]
