"""Reads the start of a Markdown text: its heading, prose and code, and the shapes of its lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

# The start of a section tells its type, and a fixed budget keeps the cost of any input small.
_RAW_CHARS = 8000
_READ_CHARS = 900
_READ_LINES = 24

_SHELLS = {"bash", "bat", "cmd", "console", "fish", "powershell", "ps1", "pwsh", "sh", "shell", "terminal", "zsh"}
_DATA_FORMATS = {"conf", "dockerfile", "dotenv", "env", "ini", "json", "jsonc", "properties", "toml", "yaml", "yml"}
_DOCUMENTS = {"markdown", "md", "mdc"}
_PLAIN = {"", "plain", "plaintext", "text", "tree", "txt"}
_PROGRAMS = frozenset(
    """
    $ adb alembic ansible-playbook apt apt-get aws az bash bazel biome black brew bun bundle bunx cargo cd cmake
    composer conda cp ctest curl dart deno docker docker-compose dotnet eslint fastlane flutter gcloud gh git go
    godot golangci-lint gradle hatch helm java jest just kubectl make meson mise mix mkdir mvn mypy ng nix node npm
    npx nvm nx pdm php pip pip3 pipenv pnpm pod poetry pre-commit prettier psql pytest python python3 rails rake ruff
    rustup sbt sh source ssh sudo supabase swift task terraform tox tsc turbo uv uvicorn uvx vercel vitest wrangler
    xcodebuild yarn
    """.split()  # noqa: SIM905 - one word a line would bury the module
)

_LIST_MARKER = re.compile(r"(?:[-*+•] +)?(\[[ x]\] |\d{1,2}[.)] )?[ *|]*")
_PATH = re.compile(r"[\w.@{}<>\[\]*-]{0,40}(?:/|\.(?:[jt]sx?|py|go|rs|rb|md|json|ya?ml|toml|swift|php|java|cs|env)\b)")
_SETTING = re.compile(r"(?:export )?[a-z0-9]{1,20}_\w{1,40}(?:=|`)")
_VERSION = re.compile(r"[ v(@^~=]\d{1,2}(?:\.[\dx]|\+|[,)\n])")
_ADDRESS = re.compile(r"://|:\d{4}")
_LABEL_CHARS = 32
_LABELLED_VALUE_WORDS = 5


@dataclass(slots=True)
class Layout:
    """A text's lines by role, in folded case, with one entry in `shapes` for each sighting of a shape."""

    heading: str = ""
    prose: list[str] = field(default_factory=list)
    code: list[str] = field(default_factory=list)
    shapes: list[str] = field(default_factory=list)


def read_layout(text: str) -> Layout:
    layout = Layout()
    language: str | None = None  # of the open fence
    for line in _first_lines(text):
        if line.startswith(("```", "~~~")):
            language = line.lstrip("`~ ").partition(" ")[0] if language is None else None
            if language in _DOCUMENTS:
                layout.shapes.append("template_block")
        elif language is not None and language not in _DOCUMENTS:
            layout.code.append(line)
            layout.shapes.append(_code_shape(line, language))
        elif not layout.prose and language is None and _is_heading(line):
            layout.heading += line + "\n"
        elif line.strip("-|:= "):
            layout.prose.append(line)
            _add_prose_shapes(line, layout.shapes)
    prose = "\n".join(layout.prose) + "\n"
    layout.shapes += ["version"] * len(_VERSION.findall(prose))
    layout.shapes += ["address"] * len(_ADDRESS.findall(prose))
    layout.shapes += ["inline_command" for span in prose.split("`")[1::2] if " " in span and _is_command(span)]
    return layout


def _first_lines(text: str) -> Iterator[str]:
    """Blank lines and padding do not count against the budget, so they cannot change the result."""
    chars, lines = _READ_CHARS, _READ_LINES
    for padded in text[:_RAW_CHARS].casefold().splitlines():
        if line := padded.strip():
            yield line[:chars]
            chars -= len(line)
            lines -= 1
            if chars <= 0 or not lines:
                return


def _is_heading(line: str) -> bool:
    """Windsurf rules also head their groups with an XML tag or a line in bold."""
    if line[0] == "<":
        return line[-1] == ">" and " " not in line
    return line[0] == "#" or (line.startswith("**") and line.endswith(("**", "**:")) and len(line) <= _LABEL_CHARS)


def _is_command(text: str) -> bool:
    program = text.partition(" ")[0]
    return program in _PROGRAMS or program.startswith("./")


def _code_shape(line: str, language: str) -> str:
    if line[0] in "├└│":
        return "tree"
    if language in _SHELLS:
        return "command"
    if language in _DATA_FORMATS:
        return "data_block"
    if language not in _PLAIN:
        return "source_code"
    if _is_command(line):
        return "command"
    if line.partition(" ")[0].endswith("/"):
        return "tree"
    return "setting" if _SETTING.match(line) else "plain_block"


def _add_prose_shapes(line: str, shapes: list[str]) -> None:
    marker = _LIST_MARKER.match(line)
    assert marker is not None  # every part of the pattern is optional
    if marker[1]:
        shapes.append("checkbox" if marker[1][0] == "[" else "numbered")
    elif line[0] == "|":
        shapes.append("table")
    elif line[0] in "├└│":
        shapes.append("tree")
    else:
        shapes.append("bullet" if line[0] in "-*+•" else "paragraph")

    content = line[marker.end() :]
    label, colon, value = content.replace("：", ":").partition(":")
    if _PATH.match(unquoted := content.lstrip("`")):
        shapes.append("path")
    elif "_" in unquoted and _SETTING.match(unquoted):
        shapes.append("setting")
    elif colon and len(label) <= _LABEL_CHARS and (value := value.lstrip("*` ")):
        if _PATH.match(value):
            shapes.append("path")
        elif value.count(" ") < _LABELLED_VALUE_WORDS:
            shapes.append("labelled_value")
