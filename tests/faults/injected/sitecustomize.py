"""Injects faults into the summarise stage of every process that has this directory on its `PYTHONPATH`.

While a file `block` exists in `FAULTS_DIRECTORY`, each batch writes a file `blocked-<pid>` there and waits.
A file `raise`, `hang` or `crash` contains the title of the article on which the stage has that fault.
"""

import os
import signal
import sys
import time
from importlib.machinery import PathFinder, SourceFileLoader
from pathlib import Path

FAULTS_DIRECTORY = Path(os.environ["FAULTS_DIRECTORY"])


def inject_faults(batch):
    from newsmill.records import CLEAN

    if (FAULTS_DIRECTORY / "block").exists():
        (FAULTS_DIRECTORY / f"blocked-{os.getpid()}").write_text(os.environ["AIRFLOW_HOME"])
        while (FAULTS_DIRECTORY / "block").exists():
            time.sleep(0.05)
    titles = {article.title for article in batch.read_layer(CLEAN)}

    def is_triggered(fault):
        return (FAULTS_DIRECTORY / fault).exists() and (FAULTS_DIRECTORY / fault).read_text() in titles

    if is_triggered("raise"):
        raise ValueError("Injected fault.")
    if is_triggered("hang"):
        time.sleep(600)
    if is_triggered("crash"):
        os.kill(os.getpid(), signal.SIGKILL)


class FaultInjectingLoader(SourceFileLoader):
    def exec_module(self, module):
        super().exec_module(module)
        run_original = module.run

        def run_with_faults(batch):
            inject_faults(batch)
            return run_original(batch)

        module.run = run_with_faults


class FaultInjectingFinder:
    def find_spec(self, name, path, target=None):
        if name != "newsmill.jobs.stages.summarise":
            return None
        spec = PathFinder.find_spec(name, path)
        spec.loader = FaultInjectingLoader(name, spec.origin)
        return spec


sys.meta_path.insert(0, FaultInjectingFinder())
