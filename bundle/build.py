"""Builds and validates dist/windsurf-context.mcpb for Claude Desktop. Needs Node, for the `mcpb` tool."""

import json
import runpy
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
MCPB = "@anthropic-ai/mcpb@2.1.2"


def manifest() -> dict[str, object]:
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))["project"]
    return {
        "manifest_version": "0.4",
        "name": project["name"],
        "display_name": "Windsurf context",
        "version": runpy.run_path(str(PROJECT / "server/windsurf_context/__init__.py"))["__version__"],
        "description": project["description"],
        "author": {"name": "The windsurf-context authors"},
        "license": project["license"],
        "keywords": project["keywords"],
        "server": {
            "type": "uv",
            "entry_point": "server/windsurf_context/__main__.py",
            "mcp_config": {"command": "uv", "args": ["run", "--directory", "${__dirname}", project["name"], "serve"]},
        },
        "tools_generated": True,
        "prompts_generated": True,
        "compatibility": {"runtimes": {"python": project["requires-python"]}},
    }


def main() -> None:
    npx = shutil.which("npx") or sys.exit("Building the bundle needs Node's npx. Install Node, and try again.")
    bundle = PROJECT / "dist/windsurf-context.mcpb"
    bundle.parent.mkdir(exist_ok=True)
    # Packing a copy of just these files keeps virtual environments and tests out of the bundle.
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(PROJECT / "server", Path(folder, "server"), ignore=shutil.ignore_patterns("__pycache__"))
        for name in ("pyproject.toml", "README.md", "LICENSE"):
            shutil.copy(PROJECT / name, folder)
        Path(folder, "manifest.json").write_text(json.dumps(manifest(), indent=2))
        for arguments in (["validate", "manifest.json"], ["pack", ".", str(bundle)]):
            subprocess.run([npx, "--yes", MCPB, *arguments], cwd=folder, check=True)


if __name__ == "__main__":
    main()
