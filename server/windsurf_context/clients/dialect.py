"""The hook protocol that Claude Code began, and that the others follow with changes."""

from collections.abc import Mapping, Sequence
from typing import Any

from windsurf_context.clients.interface import Event, Listener

GUARD_SECONDS = 600  # Cascade set no limit on a hook.
SECONDS = 10
"""How long a client is to wait for our hook."""
UNCAPPED = 70_000
"""The most that one answer holds where the client sets no limit."""


def event(told: Mapping[str, Any], reads: Sequence[str], writes: Sequence[str]) -> Event | None:
    """`reads` and `writes` are the names of its tools."""
    # A subagent shares the session, but has a context of its own.
    common = Event("start", f"{told['session_id']}/{told.get('agent_id', '')}", told["cwd"])
    match told["hook_event_name"]:
        case "SessionStart" | "SubagentStart":
            source = told.get("source")
            return common._replace(history="kept" if source == "resume" else "copied" if source == "fork" else "lost")
        case "UserPromptSubmit":
            return common._replace(moment="prompt", prompt=told["prompt"])
        case "PreToolUse" | "PostToolUse" if told["tool_name"] in (*reads, *writes):
            given = told["tool_input"]
            files = [given[key] for key in ("file_path", "notebook_path") if key in given]
            return common._replace(moment="read" if told["tool_name"] in reads else "write", files=files)
    return None


def transcript(told: Mapping[str, Any]) -> bytes:
    """The client's own log of the conversation, for what its events do not say."""
    try:
        with open(told.get("transcript_path") or "", "rb") as file:
            return file.read()
    except OSError:
        return b""


def reply(event_name: str, text: str) -> dict[str, object]:
    return {"hookSpecificOutput": {"hookEventName": event_name, "additionalContext": text}}


def cascade_events(
    before: str, after: str, tools: Mapping[str, str], prompt: str, stop: str
) -> dict[str, list[Listener]]:
    """The listeners for each of Cascade's events. `tools` has a matcher for each of its actions."""
    moments = {"pre": before, "post": after}
    return {
        **{f"{when}_{action}": [Listener(moments[when], tools[action])] for when in moments for action in tools},
        "pre_user_prompt": [Listener(prompt)],
        "post_cascade_response": [Listener(stop)],
        "post_cascade_response_with_transcript": [Listener(stop)],
    }
