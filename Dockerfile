# An image with assay on its PATH, as the GitLab, Jenkins and Kubernetes examples use:
#   docker build -t assay .
#   docker run --rm -v "$PWD:/data" assay assay eval tickets.csv
FROM debian:12 AS build
WORKDIR /src
# The packages come first, so that an edit to the sources keeps their layer.
COPY scripts/install-packages scripts/packages.txt scripts/
RUN scripts/install-packages build package
COPY . .
RUN scripts/package /packages

FROM debian:12-slim
COPY --from=build /packages/assay_*.deb /tmp/
RUN apt-get update \
    && apt-get install --yes --no-install-recommends /tmp/assay_*.deb ca-certificates git \
    && rm -rf /tmp/assay_*.deb /var/lib/apt/lists/*
WORKDIR /data
# No ENTRYPOINT, since CI systems start a shell in the image.
CMD ["assay", "--help"]
