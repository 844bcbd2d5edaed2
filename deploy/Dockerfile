# From the top of the checkout: docker build -f deploy/Dockerfile -t tagdrift .
FROM python:3.11-slim-bookworm AS build
RUN python -m venv /opt/tagdrift
WORKDIR /src
COPY requirements.lock ./
RUN /opt/tagdrift/bin/pip install --no-cache-dir --requirement requirements.lock
COPY pyproject.toml README.md ./
COPY services services
RUN /opt/tagdrift/bin/pip install --no-cache-dir --no-deps .

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --no-create-home --home-dir /tmp tagdrift
COPY --from=build /opt/tagdrift /opt/tagdrift
ENV PATH=/opt/tagdrift/bin:$PATH PYTHONUNBUFFERED=1
USER 10001
WORKDIR /tmp
ENTRYPOINT ["tagdrift"]
CMD ["--help"]
