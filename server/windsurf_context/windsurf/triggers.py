"""What a rule's frontmatter says about when it applies."""

import re
from typing import NamedTuple

from windsurf_context.core.model import Notice, Scope, Trigger
from windsurf_context.core.wording import shortened, some_of
from windsurf_context.windsurf.frontmatter import as_list, as_word
from windsurf_context.windsurf.globs import compile_globs, unsupported

_SPELLINGS: dict[str, Trigger] = {
    "alwayson": "always_on",
    "always": "always_on",
    "glob": "glob",
    "globs": "glob",
    "modeldecision": "model_decision",
    "agent": "model_decision",
    "manual": "manual",
}
_FIX = "Set `trigger` to always_on, glob or model_decision to change that."


class Activation(NamedTuple):
    trigger: Trigger
    declared: str | None = None
    globs: tuple[str, ...] = ()
    warnings: tuple[Notice, ...] = ()


def declared_trigger(fields: dict[str, str]) -> tuple[str | None, Trigger | None]:
    """The trigger as typed, and what it means if it is a known one."""
    typed = as_word(fields.get("trigger", ""))
    return typed or None, _SPELLINGS.get(re.sub(r"[\s_-]", "", typed.lower()))


def rule_activation(fields: dict[str, str], description: str, scope: Scope) -> Activation:
    declared, known = declared_trigger(fields)
    trigger = known
    globs = tuple(as_list(fields.get("globs") or fields.get("glob", "")))
    warnings = []
    if declared and trigger is None:
        trigger = "manual"
        message = f"Windsurf has no trigger `{shortened(declared, 40)}`, so this applies only when mentioned. {_FIX}"
        warnings.append(Notice("unknown_trigger", message))
    elif trigger is None and (globs or "alwaysapply" in fields):
        always = as_word(fields.get("alwaysapply", "")).lower() in ("true", "yes")
        trigger = "always_on" if always else "glob" if globs else "model_decision" if description else "manual"
        message = f"It has no trigger, so its Cursor-style keys were read as {trigger}. Add `trigger` to be sure."
        warnings.append(Notice("cursor_keys", message))
    elif trigger is None and scope == "enterprise":
        trigger = "always_on"
    elif trigger is None:
        trigger = "manual"
        warnings.append(Notice("no_trigger", f"It has no trigger, so it never applies by itself. {_FIX}"))

    patterns = compile_globs(globs)
    if trigger == "glob":
        if refused := unsupported(globs):
            message = (
                f"{some_of(refused)} is not a plain glob and matches nothing. Write globs like *.{{ts,tsx}}, src/**."
            )
            warnings.append(Notice("unsupported_glob", message))
        elif all(pattern.negated for pattern in patterns):
            warnings.append(Notice("no_globs", "Its trigger is glob, but no file can match. Add `globs`."))
    elif globs and known:
        message = f"Its globs have no effect, because its trigger is {trigger}. Set `trigger: glob` to use them."
        warnings.append(Notice("unused_globs", message))
    if trigger == "model_decision" and not description:
        message = "Its trigger is model_decision, but it has no description to decide by. Add `description`."
        warnings.append(Notice("no_description", message))
    return Activation(trigger, declared, globs, tuple(warnings))
