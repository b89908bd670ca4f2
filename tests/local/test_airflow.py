import json
import subprocess
import sys

from newsmill.local.airflow import Instance


def test_instance_state_keys_match_first_release():
    state = {"pid": 7, "port": 8080, "scheduled": True, "corpus_url": "postgresql:///newsmill"}
    instance = Instance.from_json(json.dumps(state))
    assert instance == Instance(pid=7, port=8080, is_scheduled=True, corpus_url="postgresql:///newsmill")
    assert json.loads(instance.to_json()) == state


def test_importing_airflow_internals_does_not_import_airflow():
    script = "import sys, newsmill.local.airflow_internals; sys.exit('airflow' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
