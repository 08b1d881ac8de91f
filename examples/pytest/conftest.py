import json
import subprocess

import pytest


@pytest.fixture
def yarn(monkeypatch):
    """A fresh cluster for each test. It lasts as long as `cat` has input, so it also stops if pytest is killed."""
    command = ["yarnlet", "up", "--json", "--", "cat"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as up:
        cluster = json.loads(up.stdout.readline())
        for name, value in cluster["environment"].items():
            monkeypatch.setenv(name, value)
        yield cluster
