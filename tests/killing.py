"""Kills a command at each of its steps in turn."""

import itertools
import signal
import subprocess
import sys

# Runs a command, and kills it at its nth change to a file, or SQL statement up to the commit of its write.
KILLED = """
import os, signal, sqlite3, sys
left = int(sys.argv.pop(1))
def step(*_):
    global left
    left -= 1
    if left < 0:
        os.kill(os.getpid(), signal.SIGKILL)
connect = sqlite3.connect
written = False
def traced(name, **kwargs):
    db = connect(name, **kwargs)
    def trace(statement):
        global written
        if not written and statement.startswith(("INSERT", "UPDATE", "DELETE", "COMMIT")):
            step()
            written = statement == "COMMIT" and name != ":memory:" and db.total_changes
    db.set_trace_callback(trace)
    return db
sqlite3.connect = traced
sys.addaudithook(lambda event, _: event in ("os.rename", "os.remove") and step())
from windsurf_context.cli import main
main()
"""


def kills(box, *arguments, stride=1):
    """Yields after each killed run, one step later each time, until a run gets through."""
    for step in itertools.count(0, stride):
        command = [sys.executable, "-c", KILLED, str(step), *arguments, "--json"]
        result = subprocess.run(command, cwd=box.workspace, stdin=subprocess.DEVNULL, capture_output=True)
        if result.returncode != -signal.SIGKILL:
            assert (result.returncode, step > 2) == (0, True), result.stderr
            return
        yield
