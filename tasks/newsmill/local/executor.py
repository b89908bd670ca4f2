"""The executor of the local Airflow, which loads it by this module path.

Airflow's scheduler examines every waiting task in each iteration. With a short sleep between iterations that takes a
sixth of a core from the tasks, and with a long one the cores are idle between stages. This executor therefore blocks
the scheduler until a state changes.
"""

from newsmill.local.airflow_internals import create_executor_class

EventDrivenExecutor = create_executor_class()
