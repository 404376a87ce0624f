"""One workspace across its sub-folders and git worktrees."""

import shutil
import subprocess

import pytest

from support import connect, names, rule


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *identity, *map(str, arguments)], cwd=folder, check=True, capture_output=True)


def remembered(call, folder):
    return sorted(memory["text"] for memory in call("get_context", workspace=folder)["memories"])


@pytest.fixture(params=["../fix", ".claude/worktrees/fix"])
def worktree(box, request):
    box.rule("always", "Main.")
    box.rule("cart", "Cart.", "glob", globs="web/*.tsx")
    box.write("web/Cart.tsx", "")
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Start"], ["worktree", "add", request.param]):
        git(box.workspace, *arguments)
    return (box.workspace / request.param).resolve()


def test_files_are_read_from_where_the_caller_stands(box, call, worktree):
    call("import_workspace")
    for folder, file in [
        (box.workspace / "web", "Cart.tsx"),
        (worktree, "web/Cart.tsx"),
        (worktree / "web", "Cart.tsx"),
        (worktree / "web", worktree / "web/Cart.tsx"),
    ]:
        context = call("get_context", workspace=folder, files=[file])
        assert (names(context["rules"]), context["imported_workspace"]) == (["always", "cart"], str(box.workspace))
        assert len(call("search_context", workspace=folder, query="main")["items"]) == 1
    assert names(call("get_context", workspace=box.workspace / "web", files=["web/Cart.tsx"])["rules"]) == ["always"]


def test_saving_and_forgetting_reach_the_workspace(box, call, worktree):
    call("import_workspace")
    saved = call("save_memory", workspace=box.workspace / "web", content="From the sub-folder.")["item"]
    call("save_memory", workspace=worktree, content="From the worktree.")
    call("forget_memory", workspace=worktree / "web", id=saved["id"])
    assert remembered(call, box.workspace) == ["From the worktree."]


@pytest.mark.parametrize("main_is_imported", [True, False])
def test_an_imported_worktree_has_its_own_rules_and_shares_memories_that_outlive_it(
    box, call, worktree, main_is_imported
):
    if main_is_imported:
        call("import_workspace")
    box.write(worktree / ".windsurf/rules/always.md", rule("Branch."))
    box.memory("a", "From a file.")
    call("import_workspace", workspace=worktree)
    call("save_memory", workspace=worktree, content="Saved.")
    assert [r["text"] for r in call("get_context", workspace=worktree / "web")["rules"]] == ["Branch."]
    assert [r["text"] for r in call("get_context")["rules"]] == (["Main."] if main_is_imported else [])
    git(box.workspace, "worktree", "remove", "--force", worktree)
    assert remembered(call, box.workspace) == ["From a file.", "Saved."]


def test_another_repository_a_second_clone_and_the_home_folder_never_inherit(box, call, worktree):
    box.write(box.home / "AGENTS.md", "At home.")
    for folder in (box.workspace, box.home):
        call("import_workspace", workspace=folder)
        call("save_memory", workspace=folder, content="Private.")
    for clone in (box.workspace / "vendor", box.root / "second"):
        git(box.root, "clone", box.workspace, clone)
    notes = box.write(box.home / "notes/a", "").parent
    for folder in (box.workspace / "vendor/web", box.root / "second", notes):
        context = call("get_context", workspace=folder)
        assert (context["rules"], context["memories"]) == ([], [])


def test_memories_filed_under_a_sub_folder_or_a_worktree_stay_reachable(box, call, worktree):
    link = (worktree / ".git").read_text()
    (worktree / ".git").write_text("gitdir: nowhere")
    call("save_memory", workspace=worktree, content="Worktree.")
    (worktree / ".git").write_text(link)
    call("save_memory", workspace=box.workspace / "web", content="Web.")
    call("import_workspace")
    for folder in (box.workspace, box.workspace / "web", worktree):
        assert remembered(call, folder) == ["Web.", "Worktree."]


def test_a_sub_folder_that_is_imported_by_itself_is_its_own_workspace(box, call):
    web = box.write("web/AGENTS.md", "Web.").parent
    for folder in (box.workspace, web):
        call("import_workspace", workspace=folder)
        call("save_memory", workspace=folder, content=f"Of {folder.name}.")
    assert (remembered(call, box.workspace), remembered(call, web)) == (["Of shop."], ["Of web."])


def test_an_allowed_root_is_not_left_by_inheriting(box, call, worktree):
    call("import_workspace")
    call("save_memory", content="Private.")
    for folder in (box.workspace / "web", worktree):
        with connect(box, limits={"roots": (str(folder),)}) as narrowed:
            context = narrowed("get_context", workspace=folder)
        assert (context["rules"], context["memories"]) == ([], [])


def test_a_workspace_that_was_moved_and_linked_to_is_served_and_can_be_moved(box, call):
    box.rule("always", "Text.")
    call("import_workspace")
    call("save_memory", content="Saved.")
    new = shutil.move(box.workspace, box.root / "new")
    box.workspace.symlink_to(new)
    for folder in (box.workspace, new):
        assert remembered(call, folder) == ["Saved."]
        assert call("import_workspace", workspace=folder)["import_id"] is None
    assert box.run("move", box.workspace, new).returncode == 0
    box.workspace.unlink()
    assert (remembered(call, new), names(call("get_context", workspace=new)["rules"])) == (["Saved."], ["always"])


def test_a_first_import_in_a_worktree_keeps_the_exclusions_that_held_there(box, call, worktree):
    call("import_workspace", exclude=[".windsurf/rules/always.md"])
    call("import_workspace", workspace=worktree)
    assert names(call("get_context", workspace=worktree, files=["web/Cart.tsx"])["rules"]) == ["cart"]


def test_an_item_has_the_same_id_in_each_clone(box, call, worktree):
    git(box.root, "clone", box.workspace, "second")
    here, there = (call("preview_import", workspace=folder)["items"] for folder in (box.workspace, box.root / "second"))
    assert here == there
