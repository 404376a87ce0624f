"""The readable forms of a Memory, parsed strictly. Anything else is refused, never guessed at."""

import json
from typing import NamedTuple

from windsurf_context.core.files import Refusal, with_plain_newlines

SUFFIXES = (".md", ".txt", ".json", ".jsonl")
_SHAPE = "Each record needs a `Content` string; `Id` and `Title` are strings, `Tags` and `CorpusNames` lists of them."
_USUAL_CAUSES = (
    "Remove any code fence, comment, or comma before a closing bracket. "
    "A list of records goes in a .json file; a .jsonl file holds one whole record on each line."
)


class MemoryRecord(NamedTuple):
    id: str
    title: str
    content: str
    tags: tuple[str, ...]
    corpus_names: tuple[str, ...]
    line: int = 1


def parse_memories(name: str, text: str) -> list[MemoryRecord]:
    if not text.strip():
        records = []
    elif name.lower().endswith(".jsonl"):
        lines = enumerate(text.split("\n"), 1)
        records = [_record(_json(line, number), f"line {number}", number) for number, line in lines if line.strip()]
    elif name.lower().endswith(".json"):
        data = _json(text, 1)
        values = data if isinstance(data, list) else [data]
        records = [_record(value, f"record {number}", 1) for number, value in enumerate(values, 1)]
    else:
        records = _markdown(text)
    if not records:
        raise Refusal("empty", "It holds no Memory. Add its text, or delete it.")
    return records


def _markdown(text: str) -> list[MemoryRecord]:
    from windsurf_context.windsurf import frontmatter  # Every scan loads this module, and few meet such a file.

    fields, body, body_line, *_ = frontmatter.parse(text)
    title, workspace = (frontmatter.as_text(fields.get(key, "")) for key in ("title", "workspace"))
    tags = tuple(frontmatter.as_list(fields.get("tags", "")))
    return [MemoryRecord("", title, body, tags, (workspace,) if workspace else (), body_line)] if body.strip() else []


def _json(text: str, first_line: int) -> object:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        problem = f"line {first_line + error.lineno - 1}, column {error.colno}: {error.msg}"
    except (ValueError, RecursionError):
        problem = "a value is too long or nested too deeply"
    raise Refusal("unknown_format", f"It is not valid JSON ({problem}). {_USUAL_CAUSES}")


def _record(value: object, where: str, line: int) -> MemoryRecord:
    refusal = Refusal("unknown_format", f"Its {where} is not a Memory. {_SHAPE}")
    if not isinstance(value, dict):
        raise refusal
    fields = {key.lower().replace("_", ""): field for key, field in value.items() if field is not None}
    identifier, title, content = (fields.get(key, "") for key in ("id", "title", "content"))
    tags, corpus_names = (fields.get(key, []) for key in ("tags", "corpusnames"))
    if not (isinstance(tags, list) and isinstance(corpus_names, list)):
        raise refusal
    if not all(isinstance(text, str) for text in (identifier, title, content, *tags, *corpus_names)):
        raise refusal
    if not content.strip():
        raise refusal
    if str(fields.get("action", "")).lower() == "delete":
        raise Refusal("unknown_format", f"Its {where} deletes a Memory instead of holding one. Remove that record.")
    return MemoryRecord(identifier, title, with_plain_newlines(content), tuple(tags), tuple(corpus_names), line)
