"""Memories from Windsurf's folder, and those saved here."""

import json

import pytest

from support import Refused, nonzero


def remembered(call, **arguments):
    return sorted(memory["text"] for memory in call("get_context", **arguments)["memories"])


def test_each_readable_form_is_tied_to_its_workspace(box, call):
    here = box.workspace.as_posix()
    box.write(".git/config", '[remote "origin"]\n\turl = git@example.com:Acme/shop.git\n')
    box.memory("a", "A.", title="Title", tags="[x, y]")
    box.write(box.memories / "b.TXT", f"\ufeff---\r\nWorkspace: {box.workspace.as_uri()}/\r\n---\r\nB.\r\n")
    box.write(box.memories / "c.json", json.dumps({"Id": "c", "Content": "C.", "CorpusNames": [here]}))
    box.write(box.memories / "d.json", json.dumps([{"content": "D.", "corpusnames": ["acme/shop"]}]))
    lines = [
        {"CONTENT": text, "CorpusNames": [name]} for text, name in [("E.", here), ("F.", here + "-2"), ("G.", "shop")]
    ]
    box.write(box.home / ".codeium/windsurf-next/memories/e.jsonl", "\n\n".join(map(json.dumps, lines)))
    withheld = call("preview_import")["withheld"]
    assert {entry["workspace"]: entry["count"] for entry in withheld} == {here + "-2": 1, "unassigned": 1}
    call("import_workspace")
    assert remembered(call) == ["A.", "B.", "C.", "D.", "E."]
    (tagged,) = call("search_context", query="x")["items"]
    assert (tagged["title"], tagged["tags"], tagged["trigger"]) == ("Title", ["x", "y"], None)


def test_other_memories_are_only_counted_until_they_are_selected(box, call):
    blog = box.write(box.root / "blog/README", "").parent
    box.memory("theirs", "Private to the blog.", blog, title="Private title")
    box.write(box.memories / "loose.md", "Private, of no workspace.")
    assert "Private" not in json.dumps([call("preview_import", detail="full"), call.text])
    call("import_workspace", memory_workspaces=[blog, "unassigned"])
    assert nonzero(call("import_workspace", prune=True)["counts"]) == {"unchanged": 1}
    assert remembered(call) == ["Private, of no workspace."]
    assert remembered(call, workspace=blog) == ["Private to the blog."]


def test_encrypted_and_unknown_files_share_one_entry_with_the_ways_out(box, call):
    for name in ("1.pb", "2.pb", "3.yaml"):
        box.write(box.memories / name, "Looks like text, but is not guessed at.")
    result = call("preview_import", memory_workspaces=["unassigned"])
    (entry,) = result["skipped"]
    assert (entry["reason"], entry["count"], result["items"]) == ("unknown_format", 3, [])
    assert "hand_over_memories" in entry["message"]


@pytest.mark.parametrize(
    "content",
    ["{", "3", "[" * 100_000, '{"Title": "x"}', '{"Content": 1}', '{"Content": "x", "Tags": "a"}', "9" * 5000],
    ids=lambda content: content[:30],
)
def test_a_malformed_file_is_reported_and_stops_nothing(box, call, content):
    box.memory("good", "Good.")
    box.write(box.memories / "bad.json", content)
    result = call("preview_import")
    assert ([entry["reason"] for entry in result["skipped"]], len(result["items"])) == (["unknown_format"], 1)


def test_save_edit_forget_and_restore(call):
    saved = call("save_memory", title="Database", content="We chose Postgres over Mongo because we need joins.")
    memory_id = saved["item"]["id"]
    assert (saved["action"], saved["item"]["type"], saved["redacted"]) == ("created", "decision", False)
    edited = call("save_memory", id=memory_id, content="We chose SQLite.", tags=["db"])
    assert (edited["item"]["title"], edited["previous_text"]) == ("Database", saved["item"]["text"])
    call("forget_memory", id=memory_id)
    assert remembered(call) == call("search_context", query="SQLite")["items"] == []
    assert call("save_memory", id=memory_id)["action"] == "restored"
    assert remembered(call) == ["We chose SQLite."]


def test_the_same_content_is_never_stored_twice(box, call):
    box.memory("a", "The cache is per process.")
    call("import_workspace")
    for content in ("The cache is  per process.\r\n", "Deploys need a tag.", "Deploys need a tag."):
        call("save_memory", content=content)
    box.memory("b", "Deploys need a tag.")
    call("import_workspace")
    assert len(remembered(call)) == 2


def test_a_repeat_keeps_the_title_and_a_fragment_is_told_apart_by_its_title(call):
    for title in ("Locks", "Another name"):
        item = call("save_memory", title=title, content="Migrations lock the orders table.", tags=[title])["item"]
    assert (item["title"], item["tags"]) == ("Locks", ["Locks", "Another name"])
    actions = [call("save_memory", title=title, content="5432")["action"] for title in ("Staging", "Prod", "prod")]
    assert actions == ["created", "created", "unchanged"]


def test_a_memory_that_is_given_to_another_workspace_is_withheld(box, call):
    box.memory("a", "Ours.")
    call("import_workspace")
    box.memory("a", "Private to the blog.", box.root / "blog")
    preview = call("preview_import", detail="full")
    assert ("Private" in json.dumps(preview), preview["withheld"][0]["count"]) == (False, 1)


def test_an_edit_holds_when_the_original_moves_to_another_file(box, call):
    original = box.memory("a", "The cache is kept per process.")
    call("import_workspace")
    call("save_memory", id=call("get_context")["memories"][0]["id"], content="Edited.")
    original.unlink()
    box.memory("b", "The cache is kept per process.", title="Cache")
    call("import_workspace")
    assert remembered(call) == ["Edited."]


def test_undo_steps_over_an_edited_memory_whose_file_came_and_went(box, call):
    first = box.memory("a", "Original.")
    call("import_workspace")
    second = first.rename(first.with_name("b.md"))
    call("import_workspace")
    second.unlink()
    call("import_workspace", prune=True)
    box.memory("b", "Original.")
    call("import_workspace")
    call("save_memory", id=call("get_context")["memories"][0]["id"], content="Edited.")
    for _ in range(2):
        call("undo_import")
    assert remembered(call) == ["Edited."]


def test_a_chosen_type_survives_an_edit(call):
    memory_id = call("save_memory", content="Tabs.", type="preference")["item"]["id"]
    assert call("save_memory", id=memory_id, content="We chose X over Y.")["item"]["type"] == "preference"


def test_no_import_prune_or_undo_reverts_what_the_user_did(box, call):
    files = [box.memory(name, f"Memory {name}.") for name in ("edit", "forget")]
    call("import_workspace")
    call("save_memory", content="Saved.")
    call("save_memory", id=call("search_context", query="edit")["items"][0]["id"], content="Edited.")
    call("forget_memory", id=call("search_context", query="forget")["items"][0]["id"])
    box.memory("edit", "Changed on disk.")
    call("import_workspace")
    assert remembered(call) == ["Edited.", "Saved."]
    for file in files:
        file.unlink()
    call("import_workspace", prune=True)
    call("undo_import")
    assert remembered(call) == ["Edited.", "Saved."]


def test_a_memory_belongs_to_one_workspace(box, call):
    memory_id = call("save_memory", content="Only here.")["item"]["id"]
    assert remembered(call, workspace=box.system) == []
    for tool in ("save_memory", "forget_memory"):
        with pytest.raises(Refused, match="has no Memory"):
            call(tool, workspace=box.system, id=memory_id)


@pytest.mark.parametrize("arguments", [{}, {"content": " \n"}, {"content": "x", "title": "x" * 401}])
def test_a_refused_memory_leaves_no_store(box, call, arguments):
    with pytest.raises(Refused, match="`content`"):
        call("save_memory", **arguments)
    assert not box.store.exists()
