"""The DAG definitions. They only schedule the jobs in `newsmill.jobs`."""
