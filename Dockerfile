ARG BASE=python:3.11-slim

FROM ${BASE} AS build
WORKDIR /src
# Dependencies first, so that a change to the code reuses this layer. pip stays out of the environment.
COPY requirements/runtime.txt requirements/
RUN python -m venv --without-pip /opt/releasefeed \
    && python -m pip --python /opt/releasefeed install --require-hashes --only-binary :all: -r requirements/runtime.txt
COPY pyproject.toml README.md ./
COPY operator operator
RUN python -m pip --python /opt/releasefeed install --no-deps .

FROM ${BASE}
COPY --from=build /opt/releasefeed /opt/releasefeed
# USER answers libraries that ask for a login name, under whatever uid the cluster picks.
ENV PATH=/opt/releasefeed/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    USER=releasefeed
# A number, since the kubelet cannot check runAsNonRoot against a name.
USER 65532:65532
ENTRYPOINT ["releasefeed"]
CMD ["run"]
