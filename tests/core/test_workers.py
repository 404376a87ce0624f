"""Other processes and threads only save time: with them, without them or after their death, the result is the same."""

import json
import os
import sqlite3
import subprocess
import sys
import textwrap
from contextlib import closing

import pytest

from support import TOKEN, paths
from windsurf_context.service.building import WORTH_WORKERS

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="workers need Linux and a second core"
)

# In a process of its own, because pytest's has threads. The parent's first batch lasts until a worker has had its turn.
SCRIPT = """
import json, multiprocessing, os, signal, threading, time
from pathlib import Path
from windsurf_context.core.workers import in_batches

parent, turns, shared = os.getpid(), Path("turns"), True

def in_worker(batch):
    pass

def is_over():
    return not multiprocessing.active_children() or (turns.exists() and len(turns.read_text()) > 3)

def work(batch):
    if os.getpid() != parent:
        with turns.open("a") as file:
            file.write(".")
        in_worker(batch)
    while os.getpid() == parent and not is_over():
        time.sleep(0.01)
    return [(number * 2, os.getpid() == parent) for number in batch]

{}
results = [pair for batch in in_batches(work, range(100), 7, shared=shared) for pair in batch]
assert [double for double, _ in results] == list(range(0, 200, 2))
print(json.dumps([not all(is_own for _, is_own in results), len(multiprocessing.active_children())]))
"""


@pytest.mark.parametrize(
    ("setting", "helped"),
    [
        ("", True),
        ("def in_worker(batch): raise MemoryError", False),
        ("def in_worker(batch): os.kill(os.getpid(), signal.SIGKILL)", False),
        ("def fork(): raise BlockingIOError\nos.fork = fork", False),
        ("threading.Thread(target=threading.Event().wait, daemon=True).start()", False),
        ("shared = False", False),
    ],
    ids=["working", "failing", "killed", "refused", "beside a thread", "too little to do"],
)
def test_every_result_comes_in_order_and_no_worker_stays(box, setting, helped):
    command = [sys.executable, "-c", SCRIPT.format(setting)]
    result = subprocess.run(command, cwd=box.root, capture_output=True, text=True, timeout=60)
    assert (result.stderr, json.loads(result.stdout)) == ("", [helped, 0])


def test_workers_end_when_their_parent_is_killed(box):
    script = """
        import os, signal
        from windsurf_context.core.workers import in_batches

        results = in_batches(lambda batch: bytes(1_000_000), range(100), 1, shared=True)
        next(results)
        os.kill(os.getpid(), signal.SIGKILL)
    """
    # A worker that stayed would hold the output open, and `run` would not return.
    result = subprocess.run([sys.executable, "-c", textwrap.dedent(script)], capture_output=True, timeout=60)
    assert (result.returncode, result.stderr) == (-9, b"")


def test_a_large_import_is_the_same_on_one_core_as_on_all(box, call):
    filler = "Keep each handler small, and call `loadOrder` from src/orders/load.ts. " * 5
    for number in range(300):
        sections = (f"## Part {part}\nUse order{number}Part{part}. {filler}" for part in range(4))
        box.rule(f"r{number}", "\n\n".join(sections), "glob", globs=f"src/{number}/**")
    box.rule("y-secret", f"Use {TOKEN}.")
    box.write(".windsurf/rules/z-binary.md", b"\xff\x00")
    box.write(".windsurf/skills/seed/SKILL.md", "Run the script.")
    box.write(".windsurf/skills/seed/run.sh", "echo one")
    assert sum(map(len, box.files().values())) > WORTH_WORKERS

    def on_one_core():
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

    preview = ("preview", "--detail", "full", "--json")
    alone, shared = json.loads(box.run(*preview, preexec_fn=on_one_core).stdout), json.loads(box.run(*preview).stdout)
    assert shared == alone
    assert paths(shared["skipped"]) == [".windsurf/rules/z-binary.md"]

    assert box.run("import", "--plan-id", alone["plan_id"]).returncode == 0
    assert TOKEN.encode() not in box.store.read_bytes()
    with closing(sqlite3.connect(box.store)) as db:
        indexed = db.execute("SELECT i.text, w.text FROM items i JOIN words w ON w.rowid = i.number").fetchall()
    assert len(indexed) == len(alone["items"]) == 1202
    assert all(spelled.startswith(text) for text, spelled in indexed)
    assert paths(call("search_context", query="order299Part3")["items"])[0] == ".windsurf/rules/r299.md"
