# From the top of a clone: docker build --file deploy/Dockerfile --tag doslova .
FROM node:26-trixie-slim AS node

FROM python:3.14-slim-trixie AS wheel
RUN apt-get update && apt-get install --yes --no-install-recommends libatomic1
COPY --from=node /usr/local /opt/node
ENV PATH=$PATH:/opt/node/bin
COPY . /src
WORKDIR /src
RUN pip install --constraint requirements.lock uv \
    && uv build --wheel --build-constraints requirements.lock --out-dir /wheel

FROM python:3.14-slim-trixie
# `--build-arg TORCH_BACKEND=cu132` gives an image that can use an NVIDIA GPU.
ARG TORCH_BACKEND=cpu
RUN --mount=from=wheel,source=/wheel,target=/wheel \
    --mount=source=requirements.lock,target=/requirements.lock \
    pip install --no-cache-dir --constraint /requirements.lock uv \
    && uv pip install --system --no-cache --compile-bytecode --torch-backend "$TORCH_BACKEND" \
        --constraints /requirements.lock "$(echo /wheel/*.whl)[cluster]"
RUN useradd --uid 1000 --create-home doslova \
    && install --directory --owner doslova /data /files /models
ENV DOSLOVA_DATA=/data HF_HOME=/models NUMBA_CACHE_DIR=/data/numba
USER 1000
EXPOSE 8000
ENTRYPOINT ["doslova"]
CMD ["serve", "--host", "0.0.0.0"]
