"""Similar and replaced Memories, their history, and those for all workspaces."""

import json

import pytest

from support import TOKEN, Refused, connect

GLOBAL = {"scope": "global", "include_global": True}


def save(call, content, **arguments):
    return call("save_memory", content=content, **arguments)["item"]["id"]


def texts(entries):
    return [entry["text"] for entry in entries]


def served(call, **arguments):
    return sorted(texts(call("get_context", **arguments)["memories"]))


def history(box, memory_id, *flags):
    revisions = json.loads(box.run("memory", "history", memory_id, "--json", *flags).stdout)["revisions"]
    return [(revision["status"], revision["text"]) for revision in revisions]


def test_saving_shows_the_three_nearest_memories(method, box, call):
    box.rule("deploys", "Deploys happen on Thursdays now.")
    call("import_workspace")
    assert call("save_memory", content="Deploys happen on Tuesdays.")["similar"] == []
    for content in ("Deploys need a tag.", "Deploys are announced.", "Deploys can be slow. " * 2000, "Use cents."):
        save(call, content)
    result = call("save_memory", content="Deploys happen on Thursdays now.")
    assert (len(result["similar"]), result["similar"][0]["text"]) == (3, "Deploys happen on Tuesdays.")
    assert result["similar"][0]["id"] in call.text and "`replaces`" in result["next"]
    assert len(call.text) < 3000


def test_a_replaced_memory_is_no_longer_served_but_stays_in_the_history(method, box, call):
    box.memory("day", "Deploy on Monday.")
    call("import_workspace")
    box.memory("day", "Deploy on Tuesday.")
    call("import_workspace")
    (first,) = (item["id"] for item in call("get_context")["memories"])
    assert history(box, first) == [("active", "Deploy on Tuesday."), ("earlier", "Deploy on Monday.")]
    second = save(call, "Deploy on Wednesday.", replaces=[first])
    result = call("save_memory", content="Deploy on Thursday.", replaces=[second, second])
    last = result["item"]["id"]
    assert (result["similar"], second in result["summary"]) == ([], True)
    save(call, "Deploy on Friday.", id=last)
    call("import_workspace")
    assert served(call) == texts(call("search_context", query="deploy")["items"]) == ["Deploy on Friday."]
    assert result["item"]["imported_at"][:10] in call.text
    assert history(box, last) == [
        ("active", "Deploy on Friday."),
        ("earlier", "Deploy on Thursday."),
        ("replaced", "Deploy on Wednesday."),
        ("replaced", "Deploy on Tuesday."),
        ("earlier", "Deploy on Monday."),
    ]
    shown = box.run("memory", "history", second).stdout
    assert f"replaced by {last}" in shown and result["item"]["imported_at"][:10] in shown


def test_a_replacement_can_be_turned_round(box, call):
    old = save(call, "We use Redis for the queue.")
    new = save(call, "We use Postgres for the queue.", replaces=[old])
    assert box.run("memory", "edit", old, "--replaces", new).returncode == 0
    assert served(call) == ["We use Redis for the queue."]
    assert [status for status, _ in history(box, old)] == ["active", "replaced"]


def test_a_bad_replacement_saves_nothing(box, call):
    with pytest.raises(Refused, match="has no Memory"):
        save(call, "New.", replaces=["nothing"])
    assert not box.store.exists()
    theirs = save(call, "Theirs.", workspace=box.write(box.root / "other/README", "").parent)
    old = save(call, "Old.")
    kept = save(call, "Kept.", replaces=[old])
    before = box.live_rows()
    for arguments, words in [
        ({"content": "New.", "replaces": [kept, theirs]}, "has no Memory"),
        ({"content": "New.", "replaces": [old]}, f"already replaced, by {kept}"),
        ({"content": "Kept.", "replaces": [kept]}, "cannot replace itself"),
    ]:
        with pytest.raises(Refused, match=words):
            call("save_memory", **arguments)
    assert box.live_rows() == before
    assert call("save_memory", content="Kept.", replaces=[old])["action"] == "unchanged"


def test_a_global_memory_reaches_every_workspace_but_only_when_asked_for(method, box, call):
    other = box.write(box.root / "other/README", "").parent
    with pytest.raises(Refused, match="include_global"):
        save(call, "Secretly, indent with tabs.", scope="global")
    assert not box.store.exists()
    shared = save(call, "Secretly, indent with tabs.", type="preference", **GLOBAL)
    assert served(call, workspace=other, include_global=True) == ["Secretly, indent with tabs."]
    for tool, arguments in [
        ("get_context", {"query": "indent"}),
        ("search_context", {"query": "indent", "include_enterprise": True}),
        ("save_memory", {"content": "Indent with spaces."}),
        ("export_context", {"target": "jsonl", "include_memories": True, "detail": "full"}),
    ]:
        assert "Secretly" not in json.dumps(call(tool, **arguments))
    assert shared in json.dumps(call("save_memory", content="Indent by two.", include_global=True)["similar"])
    for tool, arguments in [
        ("save_memory", {"id": shared, "title": "Mine"}),
        ("save_memory", {"content": "Mine.", "replaces": [shared]}),
        ("forget_memory", {"id": shared}),
    ]:
        with pytest.raises(Refused, match="has no Memory"):
            call(tool, **arguments)
    for command in (["list"], ["history", shared], ["erase", shared, "--yes"]):
        assert "Secretly" not in box.run("memory", *command).stdout
    assert "Secretly" in box.run("memory", "list", "--include-global").stdout
    call("forget_memory", id=shared, workspace=other, include_global=True)
    assert "Secretly" not in json.dumps(served(call, include_global=True))


def test_a_memory_keeps_its_scope(box, call):
    own, shared = save(call, "Indent with tabs, always."), save(call, "Indent with tabs, always.", **GLOBAL)
    assert own != shared == save(call, "Indent with tabs, always.", **GLOBAL)
    assert call("save_memory", id=shared, title="Tabs", include_global=True)["item"]["scope"] == "global"
    with pytest.raises(Refused, match="keeps its scope"):
        call("save_memory", id=own, **GLOBAL)


def test_a_history_shows_only_what_its_caller_may_see(box, call):
    other = box.write(box.root / "other/README", "").parent
    shared = save(call, f"For all, with {TOKEN}.", replaces=[save(call, "Only the shop's.")], **GLOBAL)
    assert len(history(box, shared, "--include-global")) == 2
    ((_, text),) = history(box, shared, other, "--include-global")
    assert TOKEN not in text
    theirs = save(call, "Theirs.", workspace=other, replaces=[shared], include_global=True)
    assert history(box, theirs, other) == [("active", "Theirs.")]


def test_the_operator_can_forbid_global_memories(box):
    with connect(box, limits={"forbidden": ("global",)}) as call:
        for arguments in (GLOBAL, {"scope": "global"}):
            with pytest.raises(Refused, match="--forbid global"):
                save(call, "For all.", **arguments)


def test_similar_memories_fit_beside_the_largest_one(call):
    tags = [f"{number:02}" + "é" * 98 for number in range(30)]
    for number in range(4):
        result = call("save_memory", title="鍵" * 400, content=f"Note {number}. " + "鍵" * 50_000, tags=tags)
    assert len(result["similar"]) == 3
