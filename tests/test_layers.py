"""What the import linter cannot see."""

import re

from support import PROJECT

SOURCE = PROJECT / "server/windsurf_context"


def holders(pattern):
    return {path.relative_to(SOURCE).parts[0] for path in SOURCE.rglob("*.py") if re.search(pattern, path.read_text())}


def test_only_the_store_holds_sql():
    assert holders(r"\.execute(many)?\(|\.also\(|\bWhere\(|\bSELECT ") == {"store"}


def test_only_front_ends_name_tools(call):
    tools = "|".join(tool.name for tool in call.ask("list_tools").tools)
    assert holders(rf"`({tools})`") - {"cli", "hook"} == {"mcp_server"}
