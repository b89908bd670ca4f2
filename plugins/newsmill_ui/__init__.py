"""The corpus pages inside Airflow's web UI."""
