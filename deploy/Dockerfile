# One image for gateways and Ray nodes, with the models inside. From the top of the repository:
#   docker build -f deploy/Dockerfile -t factdesk .

FROM python:3.11-slim-bookworm AS base
# nats-server is for a container that runs alone. Debian keeps only a package's newest version.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends nats-server tini \
    && rm -rf /var/lib/apt/lists/*

FROM base AS build
# For a GPU, name one of PyTorch's CUDA builds. Without an index, PyTorch is left out.
ARG TORCH_INDEX=""
ARG HF_ENDPOINT=https://huggingface.co
ENV PATH=/opt/factdesk/bin:$PATH
WORKDIR /source
COPY requirements.lock ./
# As constraints, the lock file gives the tested versions without the tools for testing.
RUN python -m venv /opt/factdesk \
    && if [ -n "$TORCH_INDEX" ]; then \
        pip install --no-cache-dir --constraint requirements.lock --index-url "$TORCH_INDEX" \
            --no-deps torch \
        && pip install --no-cache-dir --constraint requirements.lock torch transformers; \
    fi
COPY . .
RUN pip install --no-cache-dir --constraint requirements.lock ".[tracing]"
RUN --mount=type=cache,target=/root/.cache/huggingface \
    factdesk fetch --to /opt/models && rm /opt/models/nats-server && chmod -R a+rX /opt/models

FROM base
COPY --from=build /opt/models /opt/models
COPY --from=build /opt/factdesk /opt/factdesk
COPY --chmod=755 deploy/start-node /usr/local/bin/
# KubeRay may start Ray in a login shell, which resets PATH; hence the links.
# Without ray_bootstrap_config.yaml, Ray's head asks cloud metadata addresses where it runs.
RUN ln -s /opt/factdesk/bin/factdesk /opt/factdesk/bin/ray /usr/local/bin/ \
    && useradd --no-log-init --uid 10001 --user-group --create-home factdesk \
    && echo '{}' > /home/factdesk/ray_bootstrap_config.yaml \
    && install -d -o factdesk -g factdesk -m 700 /data
ENV HOME=/home/factdesk \
    FACTDESK_HOME=/data/factdesk \
    FACTDESK_CACHE=/tmp/cache \
    FACTDESK_MODELS_DIR=/opt/models \
    HF_HOME=/tmp/cache/huggingface \
    HF_HUB_DISABLE_TELEMETRY=1 \
    RAY_AUTH_MODE=token \
    RAY_USAGE_STATS_ENABLED=0 \
    RAY_USAGE_STATS_REPORT_URL=http://127.0.0.1:9 \
    RAY_worker_niceness=0 \
    PYTHONUNBUFFERED=1
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["tini", "--"]
CMD ["factdesk", "serve", "--host", "0.0.0.0"]
