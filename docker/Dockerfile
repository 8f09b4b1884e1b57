# One image for every foglasso command. The build's context is the repository's root.
ARG BASE_IMAGE=python:3.13-slim
FROM ${BASE_IMAGE}

# With 1, the build needs no network: it takes every wheel from docker/wheels.
ARG PIP_NO_INDEX=0
COPY . /src
RUN python3 -m venv /opt/foglasso \
 && /opt/foglasso/bin/pip install --no-cache-dir --find-links /src/docker/wheels /src \
 && /opt/foglasso/bin/pip uninstall --yes pip setuptools \
 && rm -r /src \
 && useradd --uid 10001 --no-create-home foglasso \
 && install --directory --owner foglasso --mode 700 /state

ENV PATH=/opt/foglasso/bin:$PATH FOGLASSO_STATE=/state
USER 10001
ENTRYPOINT ["foglasso"]
