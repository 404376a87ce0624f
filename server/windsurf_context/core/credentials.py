"""What a credential looks like, and what only stands in for one."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

MARKER = "[REDACTED]"

_PLACEHOLDER = re.compile(
    r"^[%<{\[(~.]|^[$@*&!][\w.-]+$|^\^.*\$$|^/[a-z]+/|[<>]|\$[{(]|\{\{|\.\.\.|…|x{4}|\*{3}"
    r"|(?<![a-z])(?:your|here|fake|todo)(?![a-z])|(?<![a-z])(?:my|test)[_-]|[_-]test(?![a-z])"
    r"|example|placeholder|change_?-?me|dummy|sample|redacted|replace|abcdefgh|12345678|(.)\1{7}",
    re.IGNORECASE,
)
_STAND_IN_PASSWORD = re.compile(
    r"(?:(?:my|db|user|secure|secret|strong|new|dev|test|admin|root|postgres|mysql|guest|pass|passwd|password|pwd|pw"
    r"|token|key)[_-]?){1,3}[0-9]{0,4}!?|optional|required|disabled",
    re.IGNORECASE,
)
_CODE = re.compile(
    r"[a-z_]\w*(?:(?:\??\.|::|->)[A-Za-z_]\w*)+!?|[A-Z][A-Za-z]*(?:(?:\.|::)[A-Za-z_]+)+|[A-Za-z_][\w.:]{0,40}[(\[].*"
    r"|[A-Z0-9]+(?:_[A-Z0-9]+)+|\w+://.*"
)
_PUBLIC_ADDRESS = re.compile(r"0x[0-9A-Fa-f]{40}")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
# Algorithms, validation rules, and lower-case names or paths: what people write about a password, not one itself.
_ABOUT_A_PASSWORD = re.compile(
    r"(?i:aes|argon2|[bs]crypt|pbkdf2|sha-?[0-9]|base64|varchar|utf-?8|2fa|[0-9]+[-+]|min[-:=]).*|.*\|.*:.*"
    r"|[a-z]+[0-9]*(?:[_/-][a-z]+[0-9]*)+"
)


def _is_token(value: str) -> bool:
    return not _PLACEHOLDER.search(value)


def _is_issued(value: str) -> bool:
    """For a value with a vendor's prefix, which only a blatant stand-in rules out."""
    return not re.search(r"(?i)x{8}|your|example", value)


def _is_random(value: str) -> bool:
    """Long, with a mix of letters, digits and symbols that no name has."""
    pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|[0-9]+", value)
    if 32 <= len(value) < 3.8 * len(pieces) and len(set(value) & set("!#$%&*@^+(=")) >= 3:
        return True  # So full of symbols that it would pass for a placeholder or for code.
    if len(value) < 16 or not _is_token(value) or _CODE.fullmatch(value) or _PUBLIC_ADDRESS.fullmatch(value):
        return False
    return bool(_UUID.fullmatch(value)) or any(map(_is_jumbled, re.findall(r"[A-Za-z0-9]{8,}", value)))


def _is_jumbled(run: str) -> bool:
    mixes = len(re.findall(r"[0-9][A-Za-z]|[A-Za-z][0-9]", run))
    is_worded = 10 * sum(map(len, re.findall(r"[A-Z]?[a-z]{3,}", run))) > 8 * len(run)
    return not is_worded and (mixes >= 2 or (len(run) >= 20 and len(re.findall(r"[a-z][A-Z]", run)) * 6 >= len(run)))


def _is_url_password(value: str) -> bool:
    return _is_token(value) and not _STAND_IN_PASSWORD.fullmatch(value) and not re.fullmatch(r"[A-Z_]+", value)


def _is_password(value: str) -> bool:
    looks_chosen = re.search(r"[A-Za-z]", value) and re.search(r"[0-9]|.[!#$%&*@^].", value)
    return bool(looks_chosen) and not _ABOUT_A_PASSWORD.fullmatch(value) and _is_password_literal(value)


def _is_password_literal(value: str) -> bool:
    return _is_url_password(value) and not _CODE.fullmatch(value)


class _Shape(NamedTuple):
    hints: tuple[str, ...]
    """Lower-case text of which one must be on the line. It spares most lines the regular expression."""
    pattern: str
    is_real: Callable[[str], bool]
    can_be_short: bool = False
    """Only a password can. Any other credential needs a long word on its line."""


# What stands between a name and its value: in settings, in code with a type, in a table, or in prose.
_IS = (
    r"""["'`*\]]{0,3}(?: \([\w ]{1,20}\)| for \w{1,20}|: ?[Ss]tr(?:ing)?(?= =))?"""
    r"""(?:[ \t]{0,20}(?:[:=]>?|：|\|{1,2}|[ \t]is[ \t:])[ \t*]{0,20}["'`]?| ["'`])"""
)
_SUFFIX = r"(?:_(?!id|name|url|uri|path|file|hash|arn|address|min|max|reset|regex)[a-z]{2,12}){0,2}"
_KEY = (
    r"(?i:(?:(?:api|access|secret|private|auth|account|signing|encryption|license|[?&])[ _-]?key"
    rf"|(?<!public)(?<!primary)(?<!cache)(?<!idempotency)_key|secret|(?<!publickey)token|credentials?|&sig){_SUFFIX})"
)
_PASSWORD = rf"(?i:(?:passw(?:or)?d|passwort|passphrase|contraseña|senha|пароль|密码|(?<!\$)pwd){_SUFFIX})|_PASS\b"
_RANDOM_VALUE = r"(?:base64:)?((?<=[\"'])[^\s\"']{32,200}(?=[\"'])|[\w.~+/=!#%&*@^-]{16,})"
_PASSWORD_VALUE = r"""([^\s"'`,;]{5,200}[^\s"'`,;.)*|])"""
_SHAPES = (
    _Shape(("akia", "asia"), r"\b((?:AKIA|ASIA)[A-Z0-9]{16})\b", lambda value: "XXXX" not in value),
    _Shape(
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "npm_", "hf_", "pypi-", "aiza", "dop_v1_"),
        r"\b((?:gh[pousr]_|npm_|hf_|dop_v1_)[A-Za-z0-9]{30,}|(?:github_pat_|glpat-|pypi-AgE|AIza)[\w-]{20,})",
        _is_issued,
    ),
    _Shape(
        ("sk-", "k_live_", "k_test_", "whsec_", "xox", "xapp-", "sbp_", "gsk_", "shpat_", "gocspx-"),
        r"(?<![\w-])((?:sk-|[sr]k_(?:live|test)_|whsec_|xox[abeprs]-|xapp-|sbp_|gsk_|shpat_|GOCSPX-)[\w-]{16,})",
        lambda value: _is_issued(value) and len(re.findall(r"[0-9][A-Za-z]|[a-z][A-Z]", value)) > 2,
    ),
    _Shape(("sg.",), r"(?<![\w-])(SG\.[\w-]{16,64}\.[\w-]{16,})", _is_token),
    _Shape(("eyj",), r"(?<![\w-])(eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{16,})", lambda value: True),
    _Shape(
        ("hooks.slack.com", "/api/webhooks/"),
        r"(?:hooks\.slack\.com/services/|discord(?:app)?\.com/api/webhooks/)([\w/-]{30,})",
        lambda value: "XXXX" not in value,
    ),
    _Shape(
        ("sb_secret_", "xai-", "pplx-", "ntn_", "lin_api_", "dckr_pat_", "hvs.", "ya29.", "tvly-", "atatt3", ":aa"),
        r"(?<![\w-])((?:sb_secret_|xai-|pplx-|ntn_|lin_api_|dckr_pat_|hvs\.|ya29\.|tvly-|ATATT3|"
        r"\d{8,10}:AA)[\w=-]{24,})",
        lambda value: _is_random(value.partition(".")[2] or value),
    ),
    _Shape(("://",), r"://[^\s:/@]{0,100}:(?!\d+[?#@])([^\s/]{3,200})@(?=[\w\[])", _is_url_password, can_be_short=True),
    _Shape(("://",), r"://([\w-]{20,200})@(?=\w)", _is_random),
    _Shape(
        ("bearer ", "authorization:"), r"(?i:bearer|authorization:(?: basic| token)?) +([\w.~+/=-]{16,})", _is_random
    ),
    _Shape(("key", "secret", "token", "credential", "&sig"), rf"{_KEY}{_IS}{_RANDOM_VALUE}", _is_random),
    _Shape(
        ("--", "env "),
        rf"(?:--(?:[a-z]+-)?(?:key|secret|token)|ENV \w{{1,40}}(?:KEY|TOKEN)) {_RANDOM_VALUE}",
        _is_random,
    ),
    _Shape(
        ("pass", "pwd", "contraseña", "senha", "пароль", "密码"),
        rf"(?:{_PASSWORD}){_IS}{_PASSWORD_VALUE}",
        _is_password,
        can_be_short=True,
    ),
    _Shape(
        ("--password ", "sshpass ", " -u ", "mysql", "login:"),
        rf"""(?:--password |sshpass -p | -u ["']?[\w.@-]{{1,60}}:|(?<= )-p|(?i:login): \S{{1,60}} / )"""
        rf"""["']?{_PASSWORD_VALUE}""",
        _is_password,
        can_be_short=True,
    ),
    _Shape(("passw",), r"""PASSW(?:OR)?D=["']?([^\s"'`;]{8,200})""", _is_password_literal, can_be_short=True),
)
_HINTS = [(hint, shape) for shape in _SHAPES for hint in shape.hints]
_PASSWORD_HINTS = [(hint, shape) for hint, shape in _HINTS if shape.can_be_short]
_LONG_WORD = 16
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
    hints = _HINTS if _has_long_word(text) else _PASSWORD_HINTS
    hinted = {(shape, line) for hint, shape in hints if hint in lowered for line in _lines_with(hint, lowered)}
    for shape, (start, end) in hinted:
        if shape.can_be_short or _has_long_word(text[start:end]):
            matches = _compiled(shape.pattern).finditer(text, start, end)
            # The checks read a bounded start of the value, so a huge one costs no more.
            yield from (found.span(1) for found in matches if shape.is_real(found[1][:200]))


def _has_long_word(text: str) -> bool:
    return max(map(len, text.split()), default=0) >= _LONG_WORD


def _lines_with(hint: str, text: str) -> Iterator[tuple[int, int]]:
    end = 0
    while (position := text.find(hint, end)) >= 0:
        end = text.find("\n", position) + 1 or len(text)
        yield text.rfind("\n", 0, position) + 1, end
