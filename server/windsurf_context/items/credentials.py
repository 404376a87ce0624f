"""What a credential looks like, and what only stands in for one."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

MARKER = "[REDACTED]"

_PLACEHOLDER = re.compile(
    r"^[$%<{\[(@~/.]|[<>]|\$[{(]|\{\{|\.\.\.|…|x{4}|\*{3}|(?<![a-z])(?:your|my|here|test|fake|todo)(?![a-z])"
    r"|example|placeholder|change_?-?me|dummy|sample|redacted|replace|abcdefgh|12345678|(.)\1{7}",
    re.IGNORECASE,
)
_STAND_IN_PASSWORD = re.compile(
    r"(?:(?:my|db|user|secure|secret|strong|new|dev|test|admin|root|postgres|mysql|guest|pass|passwd|password|pwd|pw"
    r"|token|key)[_-]?){1,3}[0-9]{0,4}!?",
    re.IGNORECASE,
)
_CODE = re.compile(
    r"[A-Za-z_]\w*(?:(?:\.|::|->)[A-Za-z_]\w*)+!?|[A-Za-z_][\w.:]*[(\[].*|[A-Z0-9]+(?:_[A-Z0-9]+)+|\w+://.*"
)


def _is_token(value: str) -> bool:
    return not _PLACEHOLDER.search(value)


def _is_random(value: str) -> bool:
    """Long, with an unbroken mix of letters and digits, or of both cases, that no name has."""
    return (
        len(value) >= 16
        and _is_token(value)
        and not _CODE.fullmatch(value)
        and any(_is_jumbled(run) for run in re.findall(r"[A-Za-z0-9]{8,}", value))
    )


def _is_jumbled(run: str) -> bool:
    return len(re.findall(r"[0-9][A-Za-z]|[A-Za-z][0-9]", run)) >= 2 or (
        len(run) >= 20 and len(re.findall(r"[a-z][A-Z]", run)) * 5 >= len(run)
    )


def _is_url_password(value: str) -> bool:
    return _is_token(value) and not _STAND_IN_PASSWORD.fullmatch(value) and not re.fullmatch(r"[A-Z_]+", value)


def _is_password(value: str) -> bool:
    looks_chosen = re.search(r"[A-Za-z]", value) and re.search(r"[0-9]|[!#%&*@^].", value)
    is_algorithm = re.fullmatch(r"(?i)(?:argon2|pbkdf2|sha-?[0-9]|base64|varchar|utf-?8|[0-9]+[-+]).*", value)
    return bool(looks_chosen) and not is_algorithm and _is_url_password(value) and not _CODE.fullmatch(value)


def _is_password_literal(value: str) -> bool:
    return _is_url_password(value) and not _CODE.fullmatch(value)


class _Shape(NamedTuple):
    hints: tuple[str, ...]
    """Lower-case text of which one must be on the line. It spares most lines the regular expression."""
    pattern: str
    is_real: Callable[[str], bool]


_IS = r"""["'`*]{0,3}[ \t]{0,20}(?:[:=]>?|[ \t]is[ \t]|[ \t]is:)[ \t*]{0,20}["'`]?"""
_PASSWORD = r"(?i:passw(?:or)?d|passphrase|[_-]pwd|[_-]pass|;pwd)"
_SHAPES = (
    _Shape(("akia", "asia"), r"\b((?:AKIA|ASIA)[A-Z0-9]{16})\b", lambda value: "XXXX" not in value),
    _Shape(
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "npm_", "hf_", "pypi-", "aiza", "dop_v1_"),
        r"\b((?:gh[pousr]_|npm_|hf_|dop_v1_)[A-Za-z0-9]{30,}|(?:github_pat_|glpat-|pypi-AgE|AIza)[\w-]{20,})",
        lambda value: not re.search(r"(?i)x{8}|your|example", value),
    ),
    _Shape(
        ("sk-", "k_live_", "k_test_", "whsec_", "xox", "xapp-", "sbp_", "gsk_", "shpat_", "gocspx-"),
        r"(?<![\w-])((?:sk-|[sr]k_(?:live|test)_|whsec_|xox[abeprs]-|xapp-|sbp_|gsk_|shpat_|GOCSPX-)[\w-]{16,})",
        lambda value: bool(re.search(r"[A-Za-z0-9]{16}", value)) and not re.search(r"(?i)x{8}|your|example", value),
    ),
    _Shape(("sg.",), r"(?<![\w-])(SG\.[\w-]{16,64}\.[\w-]{16,})", _is_token),
    _Shape(("eyj",), r"(?<![\w-])(eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{16,})", lambda value: True),
    _Shape(
        ("hooks.slack.com", "/api/webhooks/"),
        r"(?:hooks\.slack\.com/services/|discord(?:app)?\.com/api/webhooks/)([\w/-]{30,})",
        lambda value: "XXXX" not in value,
    ),
    _Shape(("://",), r"://[^\s:/@]{0,100}:([^\s/]{3,200})@(?=[\w\[])", _is_url_password),
    _Shape(("bearer ", "basic "), r"(?i:bearer|authorization: basic) +([\w.~+/=-]{16,})", _is_random),
    _Shape(
        ("key", "secret", "token", "credential"),
        rf"(?i:(?:api|access|secret|private|auth|account|signing|encryption|license|_)[ _-]?key|secret"
        rf"|(?<!publickey)token|credentials?){_IS}([\w.~+/=!#%&*@^-]{{16,}})",
        _is_random,
    ),
    _Shape(("pass", "pwd"), rf"""{_PASSWORD}{_IS}([^\s"'`,;]{{5,200}}[^\s"'`,;.)*])""", _is_password),
    _Shape(("passw",), r"""PASSW(?:OR)?D=["']?([^\s"'`;]{8,200})""", _is_password_literal),
)
_HINTS = [(hint, shape) for shape in _SHAPES for hint in shape.hints]
# Atomic groups, because Python before 3.11.5 gets `*+` on a group wrong.
_GAP = r"(?>(?:\s|\\n|>)*)"
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    rf"((?>(?:{_GAP}(?:(?:Proc-Type|DEK-Info|Version|Comment): .{{1,80}}|[A-Za-z0-9+/=]{{16,}}+"
    rf"|[A-Za-z0-9+/=]++(?={_GAP}(?:-----END|=[A-Za-z0-9+/]{{4}}))))+))"
)
_compiled = cache(re.compile)


def redact(text: str) -> tuple[str, list[int]]:
    """The text with each credential replaced, and the numbers of the lines that held one."""
    pieces: list[str] = []
    lines: list[int] = []
    position, line = 0, 1
    for start, end in sorted(_spans(text)):
        if end <= position:
            continue
        start = max(start, position)
        line += text.count("\n", position, start)
        breaks = text.count("\n", start, end)
        pieces += text[position:start], MARKER + "\n" * breaks
        if line not in lines[-1:]:
            lines.append(line)
        position, line = end, line + breaks
    return "".join(pieces) + text[position:], lines


def _spans(text: str) -> Iterator[tuple[int, int]]:
    lowered = text.replace("İ", "I").lower()  # The one letter whose lower case is longer would shift the positions.
    if "private key" in lowered:
        yield from (found.span(1) for found in _PRIVATE_KEY.finditer(text))
    hinted = {(shape, line) for hint, shape in _HINTS if hint in lowered for line in _lines_with(hint, lowered)}
    for shape, (start, end) in hinted:
        matches = _compiled(shape.pattern).finditer(text, start, end)
        # The checks read a bounded start of the value, so a huge one costs no more.
        yield from (found.span(1) for found in matches if shape.is_real(found[1][:200]))


def _lines_with(hint: str, text: str) -> Iterator[tuple[int, int]]:
    end = 0
    while (position := text.find(hint, end)) >= 0:
        end = text.find("\n", position) + 1 or len(text)
        yield text.rfind("\n", 0, position) + 1, end
