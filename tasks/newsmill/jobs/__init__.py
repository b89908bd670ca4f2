"""The stage list, the engine that runs stages, and the body of each Airflow task."""
