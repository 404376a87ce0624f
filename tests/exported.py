"""Reads exported files as their targets do, with none of the product's code."""

import yaml
from wcmatch import glob


def header(text, target="claude"):
    block = text.split("\n---\n")[0].removeprefix("---\n") if text.startswith("---\n") else ""
    lines = block.split("\n")
    # Cursor takes the rest of this line as it stands.
    bare = [line for line in lines if line.startswith("globs: ") and target == "cursor"]
    fields = yaml.safe_load("\n".join(line for line in lines if line not in bare)) or {}
    return fields | ({"globs": bare[0].removeprefix("globs: ")} if bare else {})


def globs_of(text, target):
    fields = header(text, target)
    joined = fields.get("globs") or fields.get("applyTo")
    return joined.split(",") if joined else fields.get("paths", [])


def target_matches(globs, file):
    return glob.globmatch(file, globs, flags=glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.FORCEUNIX)


def codes(result):
    return sorted(loss["code"] for loss in result["losses"])


def actions(result):
    return {file["path"]: file["action"] for file in result["files"]}


def reasons(result):
    return {leftover["path"]: leftover["reason"] for leftover in result["leftovers"]}


def body(text):
    """What stands below the marker."""
    return text.partition("-->\n\n")[2].removesuffix("\n")
