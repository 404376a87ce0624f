"""Advice in the words of one front end."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from windsurf_context.core.advice import Advice, Operation
from windsurf_context.core.errors import ContextError
from windsurf_context.core.names import printable
from windsurf_context.core.screen import screen
from windsurf_context.service import Answer, R


def screened(message: object) -> str:
    """An error may repeat an argument, which can be anything."""
    return screen(printable(str(message))).text


class Voice(NamedTuple):
    calls: Mapping[Operation, str]
    argument: Callable[[str], str]
    consent: str = ""

    def say(self, advice: Iterable[Advice]) -> str:
        return " ".join(map(self._sentence, advice))

    def result(self, answer: Answer[R]) -> R:
        worded = answer.result.copy()
        worded["next"] = self.say(answer.advice)
        return worded

    def error(self, error: ContextError) -> str:
        return screened(self.say([str(error), *error.advice]))

    def _sentence(self, advice: Advice) -> str:
        if isinstance(advice, str):
            return advice
        words = [self.consent if advice.needs_consent else "", advice.before, self.calls[advice.operation]]
        for word, names in (("with", advice.given), ("without", advice.without)):
            if names:
                words += word, " and ".join(map(self.argument, names))
        sentence = " ".join(filter(None, [*words, advice.after]))
        return f"{sentence[0].upper()}{sentence[1:]}."
