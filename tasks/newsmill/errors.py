"""The base class of user-facing errors."""


class NewsmillError(Exception):
    """An error that the user can fix. The message names the cause, its location and the remedy.

    The command line prints it without a traceback, and an Airflow task fails on it without retrying.
    """
