"""Starts and stops the embedded Postgres and Airflow."""
