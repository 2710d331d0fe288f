FROM python:3.14-slim-trixie AS build
RUN pip install --no-cache-dir uv==0.14.1 && uv venv /opt/evenhand
WORKDIR /source
COPY pyproject.toml requirements.lock README.md LICENSE ./
COPY app app
COPY migrations migrations
RUN uv pip install --python /opt/evenhand --no-cache --compile-bytecode --torch-backend cpu \
    --constraint requirements.lock .

FROM python:3.14-slim-trixie
# postgresql-client has a pg_dump with TLS, which the embedded Postgres lacks.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends postgresql-client tesseract-ocr \
        tesseract-ocr-deu tesseract-ocr-fra tesseract-ocr-ita tesseract-ocr-nld \
        tesseract-ocr-pol tesseract-ocr-por tesseract-ocr-spa \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 10001 evenhand \
    && install -d -o evenhand -m 700 /var/lib/evenhand /var/cache/evenhand
COPY --from=build /opt/evenhand /opt/evenhand
ENV PATH=/opt/evenhand/bin:$PATH \
    EVENHAND_HOST=0.0.0.0 \
    EVENHAND_DATA_DIR=/var/lib/evenhand \
    EVENHAND_CACHE_DIR=/var/cache/evenhand \
    HF_HOME=/var/cache/evenhand/downloads
USER 10001
WORKDIR /home/evenhand
VOLUME ["/var/lib/evenhand", "/var/cache/evenhand"]
EXPOSE 8000
# The first start downloads and quantises the models.
HEALTHCHECK --interval=15s --start-period=10m \
    CMD ["python", "-c", "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/healthz')"]
ENTRYPOINT ["evenhand"]
CMD ["serve"]
