"""Search results and Memories for a person."""

from rich.text import Text

from windsurf_context.cli.display import Display
from windsurf_context.core.wording import shortened
from windsurf_context.service.results.memories import Found


def found(display: Display, result: Found) -> None:
    for item in result["items"]:
        where = item["path"] if item["kind"] == "memory" else f"{item['path']}:{item['lines'][0]}"
        display.console.print(
            Text.assemble((item["title"], "bold"), (f"  {item['type']}  {item['id']}  {where}", "dim"))
        )
        display.indented(shortened(item["text"], 300) + "\n")
