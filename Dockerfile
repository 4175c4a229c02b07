# One image for both roles: `lgpsvm serve` and `lgpsvm worker`.
FROM python:3.13-slim

RUN useradd --create-home --uid 10001 lgpsvm \
    && install --directory --owner lgpsvm --group lgpsvm --mode 700 /data

WORKDIR /src
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY models models
COPY worker worker
COPY service service
RUN pip install --no-cache-dir --constraint constraints.txt ".[h5ad,postgres]"

USER 10001
WORKDIR /home/lgpsvm
ENV LGPSVM_DATA_DIR=/data \
    NUMBA_CACHE_DIR=/home/lgpsvm/.cache/numba
# Compiles the solver now. Another kind of CPU compiles it once more.
RUN python -c "from lgpsvm.warm_up import warm_up; warm_up()"

VOLUME /data
EXPOSE 8000
CMD ["lgpsvm", "serve", "--host", "0.0.0.0"]
