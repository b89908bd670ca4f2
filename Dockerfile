FROM python:3.14-slim

COPY pyproject.toml constraints.txt README.md LICENSE NOTICE /source/
COPY docs/models /source/docs/models
COPY tasks /source/tasks
COPY dags /source/dags
COPY plugins /source/plugins
RUN pip install --no-cache-dir --constraint /source/constraints.txt '/source[celery]' && rm -rf /source

# A new named volume inherits the owner of its mount point.
RUN useradd --uid 50000 --create-home newsmill \
    && install --directory --owner newsmill --mode 700 /secrets /airflow /airflow/logs /exports
USER newsmill
WORKDIR /exports
ENV AIRFLOW_HOME=/airflow
ENTRYPOINT ["python", "-m", "newsmill.local.cluster"]
