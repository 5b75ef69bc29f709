FROM gcr.io/oss-fuzz-base/base-builder:ubuntu-24-04
RUN apt-get update && apt-get install -y --no-install-recommends \
    ninja-build zip pkg-config libfmt-dev nlohmann-json3-dev libprotozero-dev \
    zlib1g-dev libelf-dev libdw-dev libzstd-dev
COPY . $SRC/plumbline
WORKDIR $SRC/plumbline
COPY .clusterfuzzlite/build.sh $SRC/
