"""Runs hooks that were written for Windsurf's Cascade in another agent. It needs only Python 3.9 or later.

The agent calls it with the name of Cascade's event. Each command for that event in windsurf-hooks.json, beside this
file, gets Cascade's JSON on stdin. Exit code 2 blocks in a `pre_` event, and nowhere else.
"""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
import uuid
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

BLOCK = 2


def first(fields: dict[str, Any], *names: str, default: Any = "") -> Any:
    return next((fields[name] for name in names if fields.get(name) is not None), default)


def patched_files(patch: str) -> list[tuple[str, list[dict[str, str]]]]:
    """Each file that one of Codex's patches touches, with its edits."""
    files = []
    parts = re.split(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)\n?", patch)
    for index in range(1, len(parts), 2):
        hunks = (hunk.split("\n") for hunk in re.split(r"(?m)^@@.*\n", parts[index + 1]))
        sides = [["\n".join(line[1:] for line in hunk if line[:1] in (" ", sign)) for sign in "-+"] for hunk in hunks]
        edits = [{"old_string": old, "new_string": new} for old, new in sides if old or new]
        files.append((parts[index].strip(), edits))
    return files


def mcp_call(told: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    name = told.get("tool_name", "")
    parts = re.fullmatch(r"mcp__(.+?)__(.+)", name) or re.fullmatch(r"mcp_([^_]+)_(.+)", name)
    server, tool = parts.groups() if parts else (told.get("mcp_server_name", ""), name)
    known = told.get("mcp_context") or {}
    call = {
        "mcp_server_name": known.get("server_name", server),
        "mcp_tool_name": known.get("tool_name", tool),
        "mcp_tool_arguments": given,
    }
    result = first(told, "tool_response", "result_json", default=None)
    if result is not None:
        call["mcp_result"] = result if isinstance(result, str) else json.dumps(result)
    return call


def tool_infos(event: str, told: dict[str, Any], root: str) -> list[dict[str, Any]]:
    """Cascade's `tool_info`, once for each time that Cascade would have fired the event."""
    given: Any = told.get("tool_input") or {}
    with suppress(TypeError, ValueError):
        given = json.loads(given)
    given = given if isinstance(given, dict) else {"command": given}
    fields = {**told, **given}

    def absolute(path: str) -> str:
        return os.path.normpath(os.path.join(told.get("cwd") or root, path))

    if event.endswith("mcp_tool_use"):
        return [mcp_call(told, given)]
    if event.endswith("run_command"):
        return [{"command_line": first(fields, "command"), "cwd": absolute(first(given, "workdir", "dir_path", "cwd"))}]
    if told.get("tool_name") == "apply_patch":
        return [{"file_path": absolute(path), "edits": edits} for path, edits in patched_files(fields["command"])]
    if event.endswith("_code"):
        info = {"file_path": absolute(first(fields, "file_path", "notebook_path", "path"))}
        new = first(fields, "new_string", "content", "contents", "new_source")
        edits = fields.get("edits") or [{"old_string": first(fields, "old_string"), "new_string": new}]
        return [{**info, "edits": edits} if event.endswith("write_code") else info]
    if event.endswith("user_prompt"):
        return [{"user_prompt": first(told, "prompt")}]
    if event.endswith("with_transcript"):
        return [{"transcript_path": first(told, "transcript_path")}]
    return [{"response": first(told, "last_assistant_message", "prompt_response", "text")}]


def run(hook: dict[str, str], payload: dict[str, Any], root: str) -> tuple[int, str]:
    """The exit code and stderr. Stdout is dropped, because an agent would take it for an answer."""
    if os.name == "nt":
        words = ["powershell", "-NoProfile", "-Command", hook.get("powershell") or hook["command"]]
    else:
        words = ["bash", "-c", hook.get("command", "")]
    folder = os.path.join(root, hook.get("working_directory", ""))
    try:
        done = subprocess.run(words, input=json.dumps(payload).encode(), cwd=folder, capture_output=True, check=False)
    except OSError as error:
        return 1, str(error)
    return done.returncode, done.stderr.decode(errors="replace").strip()


def main(event: str) -> int:
    here = Path(os.path.abspath(__file__))
    table = json.loads(here.with_suffix(".json").read_text("utf-8-sig"))
    told = json.loads(sys.stdin.buffer.read().decode("utf-8-sig"))
    # The user's global hooks lie outside any project.
    root = os.environ.get("CLAUDE_PROJECT_DIR", os.getcwd()) if table.get("global") else str(here.parent.parent)
    common = {
        "agent_action_name": event,
        "trajectory_id": first(told, "session_id", "conversation_id"),
        "execution_id": first(told, "prompt_id", "turn_id", "generation_id") or str(uuid.uuid4()),
        "timestamp": datetime.now().astimezone().isoformat(),
        "model_name": first(told, "model", default="Unknown"),
    }
    objections, failures = [], []
    for info in tool_infos(event, told, root):
        for hook in table["hooks"].get(event, []):
            code, said = run(hook, {**common, "tool_info": info}, root)
            said = said or f"A {event} hook ended with code {code}."
            if code == BLOCK and event.startswith("pre_"):
                sys.stderr.buffer.write(said.encode())
                return BLOCK
            if code == BLOCK and "cascade_response" not in event:
                objections.append(said)
            elif code:
                failures.append(said)
    if objections:
        # After a tool, exit code 2 would make some agents throw the tool's result away.
        context = {"hookEventName": told.get("hook_event_name"), "additionalContext": "\n".join(objections)}
        is_cursor = "conversation_id" in told
        print(
            json.dumps({"additional_context": "\n".join(objections)} if is_cursor else {"hookSpecificOutput": context})
        )
        return 0
    sys.stderr.buffer.write("\n".join(failures).encode())
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
