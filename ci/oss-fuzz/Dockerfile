# Part of Plumbline, under the Apache License 2.0: http://www.apache.org/licenses/LICENSE-2.0
#
# For OSS-Fuzz's projects/plumbline/, beside build.sh and project.yaml. OSS-Fuzz
# passes no arguments, so give REPOSITORY a default: project.yaml's main_repo.
FROM gcr.io/oss-fuzz-base/base-builder:ubuntu-24-04
ARG REPOSITORY
RUN apt-get update && apt-get install -y --no-install-recommends \
    ninja-build zip pkg-config libfmt-dev nlohmann-json3-dev libprotozero-dev \
    zlib1g-dev libelf-dev libdw-dev libzstd-dev
RUN git clone --depth 1 "$REPOSITORY" plumbline
WORKDIR $SRC/plumbline
COPY build.sh $SRC/
