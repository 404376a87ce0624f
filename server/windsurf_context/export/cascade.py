"""Words that only Cascade understood, and text that a target would act on."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from windsurf_context.clients.interface import ANY_MCP_TOOL, Files, Tool
from windsurf_context.core.wording import some_of
from windsurf_context.export.job import Job, Place
from windsurf_context.export.prose import Prose

TURBO = re.compile(
    r"^[ \t]*//[ \t]?turbo(?:-all)?[ \t]*\r?(?:\n|\Z)|[ \t]+// turbo(?:-all)?(?=[ \t]*\r?$)", re.MULTILINE
)
_MCP_TOOL = re.compile(r"\bmcp\d+_(\w+(?:-\w+)*)")
_TOOLS: dict[str, Tool | None] = {
    **dict.fromkeys(("run_command", "command_status"), "shell"),
    **dict.fromkeys(("read_file", "view_file", "view_code_item"), "read"),
    **dict.fromkeys(("edit_file", "multi_edit", "replace_file_content"), "edit"),
    **dict.fromkeys(("grep_search", "code_search", "codebase_search"), "grep"),
    **dict.fromkeys(("create_memory", "browser_preview", "deploy_web_app")),
    "write_to_file": "write",
    "find_by_name": "glob",
    "list_dir": "list",
    "search_web": "search",
    "read_url_content": "fetch",
    "todo_list": "todo",
    "ask_user_question": "ask",
}
_TOOL = re.compile(rf"(?<![\w./-])(?:{'|'.join(_TOOLS)})(?![\w/-]|\.\w)")
_ALSO_IN_PROGRAMS = {"run_command", "read_file", "edit_file", "write_to_file", "find_by_name", "list_dir", "todo_list"}
_ABOUT_TOOLS = re.compile(r"\b(?:tools?|cascade)\b", re.IGNORECASE)
_ABOUT_CODE = re.compile(r"\b(?:functions?|helpers?|methods?|def)\b", re.IGNORECASE)
_AT_PATH = re.compile(r"(?<![^\s*_(])@(?:[~.]{0,2}/[\w./-]*\w|[\w.][\w./-]*\w)")
_LIKE_A_FILE = re.compile(r"^@[~./]|\.[a-z0-9]{1,5}$")  # And not like a package or an annotation.


class Edit(NamedTuple):
    start: int
    end: int
    after: str


def without_turbo(job: Job, place: Place, text: str, prose: Prose) -> Iterator[Edit]:
    # After other text in a fence it is a comment in a program.
    marks = [m for m in TURBO.finditer(text) if m[0].endswith("\n") or prose.around(m.start()).context == "prose"]
    if marks:
        message = "`// turbo` let steps run unasked. The target asks, unless you allow those commands there."
        job.lose(place.source, "turbo", message)
    return (Edit(*found.span(), "") for found in marks)


def tool_names(job: Job, place: Place, text: str, prose: Prose) -> Iterator[Edit]:
    # Cascade's number for a server changed from run to run, and says nothing of its name.
    servers = list(_MCP_TOOL.finditer(text))
    spelling = place.readers[0].mcp_tool if len(place.readers) == 1 else ANY_MCP_TOOL
    yield from (Edit(*found.span(), spelling.format(found[1])) for found in servers)

    mentions = list(_TOOL.finditer(text))
    speaks_of_tools = place.source.kind == "workflow" or servers or {m[0] for m in mentions} - _ALSO_IN_PROGRAMS
    left = []
    for found in mentions:
        line = text[text.rfind("\n", 0, found.start()) + 1 : found.end() + 200].partition("\n")[0]
        is_certain = found[0] not in _ALSO_IN_PROGRAMS or (
            prose.around(found.start()).context != "fence"
            and not text.startswith("(", found.end())
            and not _ABOUT_CODE.search(line)
            and (speaks_of_tools or _ABOUT_TOOLS.search(line))
        )
        name = _name_for(place.readers, _TOOLS[found[0]])
        if name and is_certain and prose.around(found.start()).context != "fence":
            yield Edit(*found.span(), name)
        elif name != found[0]:
            left.append(found[0])
    if left:
        names = some_of(list(dict.fromkeys(left)), 8)
        job.lose(place.source, "cascade_tool", f"It names {names}. Where that means Cascade's tool, reword it.")


def _name_for(readers: Sequence[Files], tool: Tool | None) -> str | None:
    names = [reader.tools.get(tool, "") if tool else "" for reader in readers]
    return "/".join(dict.fromkeys(names)) if all(names) else None


def escapes(job: Job, place: Place, text: str, prose: Prose) -> Iterator[Edit]:
    """Keeps as text what a reader of the file would fill in, run or attach."""
    for reader in place.readers:
        if place.form in ("skill", "command"):
            for pattern, after in reader.acts_on_in_skills.items():
                yield from (Edit(*found.span(), found.expand(after)) for found in re.finditer(pattern, text))
        if place.form in reader.attaches_in:
            for found in _AT_PATH.finditer(text):
                is_path = _LIKE_A_FILE.search(found[0]) or os.path.exists(job.on_disk(found[0][1:]))
                if is_path and prose.around(found.start()).context == "prose":
                    yield Edit(*found.span(), f"`{found[0]}`")
