# UNTESTED: no container engine was at hand.
#
#   skillbake build --http --dist -o skills-server
#   docker build -t skills-server .
#   docker run -p 8080:8080 -v "$PWD/tokens:/config/tokens:ro" skills-server
FROM scratch
COPY skills-server /skills-server
USER 65534:65534
EXPOSE 8080
ENTRYPOINT ["/skills-server", "serve", "--http", "0.0.0.0:8080", "--tokens", "/config/tokens"]
