"""Users' text as one frontmatter value."""

import yaml


def quoted(text: str) -> str:
    """One YAML value on one line, whatever it holds."""
    return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=float("inf")).strip()


def bare_or_quoted(text: str) -> str:
    """Without quotes where YAML allows it, for readers that are not quite YAML."""
    dumped = yaml.safe_dump(text, allow_unicode=True, width=float("inf"))
    return text if dumped == f"{text}\n...\n" and "\n" not in text else quoted(text)
