"""The Postgres store: its schema, its migrations and all SQL.

Store functions never commit or roll back. The job or command that opened the connection commits.

Queries are composed from `tables` with SQLAlchemy Core, and rows are read by name. Textual SQL is for statements that
are tuned to the planner or that Core cannot express, and binary COPY is for bulk data.
"""
