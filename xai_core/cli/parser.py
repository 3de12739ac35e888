"""An argument parser with one-line errors, whose arguments are added only when it is used."""

import argparse
from collections.abc import Callable, Iterable
from typing import Any, NoReturn, override

from xai_core.cli.output import write_stdout
from xai_core.errors import InputError

type ArgumentAdder = Callable[[CommandParser], None]


class CommandParser(argparse.ArgumentParser):
    """The parser of one command.

    An argument with no `type` must be valid UTF-8. A path may be any bytes, so it has `type=str`.

    Args:
        argument_adders: Called when the command is selected. They may import NumPy through the
            registries, which would multiply the start-up time of `xai-audit --help`.
        options: As in `argparse.ArgumentParser`.
    """

    def __init__(self, argument_adders: Iterable[ArgumentAdder] = (), **options: Any) -> None:
        options["color"] = False  # the output filter would escape the color codes
        super().__init__(**options)
        self.register("type", None, parse_text)
        self._pending_adders = list(argument_adders)

    @override
    def parse_known_args(self, *arguments: Any, **options: Any) -> Any:
        while self._pending_adders:
            self._pending_adders.pop(0)(self)
        return super().parse_known_args(*arguments, **options)

    @override
    def add_subparsers(self, **options: Any) -> Any:
        commands = super().add_subparsers(**options)
        commands.type = str  # argparse converts every remaining argument with this
        return commands

    @override
    def print_help(self, file: object = None) -> None:
        write_stdout([self.format_help()])

    @override
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See '{self.prog} --help'.")


def parse_text(argument: str) -> str:
    """Return `argument`, unless it contains bytes that are not UTF-8."""
    try:
        argument.encode()
    except UnicodeEncodeError:
        raise argparse.ArgumentTypeError(f"{argument!r} is not valid UTF-8") from None
    return argument


def parse_list(argument: str) -> tuple[str, ...]:
    """Split `argument` at commas."""
    return tuple(map(str.strip, parse_text(argument).split(","))) if argument else ()
