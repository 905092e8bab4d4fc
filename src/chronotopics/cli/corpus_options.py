"""The corpus options, for every command that reads documents."""

import functools
import inspect
from collections.abc import Callable, Collection
from typing import Annotated, Any

import typer

from chronotopics.corpus.options import OPTIONS, READING_OPTIONS

Command = Callable[..., None]


def _parameter(name: str) -> inspect.Parameter:
    metavar, text = OPTIONS[name]
    option = typer.Option(f"--{name.replace('_', '-')}", metavar=metavar, help=text, show_default=False)
    annotation = Annotated[str | None, option] if metavar else Annotated[bool, option]
    default = None if metavar else False
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _with_options(command: Command, target: str, names: Collection[str], make: Callable[..., Any]) -> Command:
    @functools.wraps(command)
    def wrapper(**values: Any) -> None:
        given = {name: value for name in names if (value := values.pop(name)) not in (None, False)}
        command(**values, **{target: make(**given)})

    own = [
        parameter for parameter in inspect.signature(command).parameters.values() if parameter.name != target
    ]
    parameters = [*own, *map(_parameter, names)]
    wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return wrapper


def _settings(**given: Any) -> Any:
    from chronotopics.corpus.settings import CorpusSettings

    return CorpusSettings.checked(**given)


def with_corpus_options(command: Command) -> Command:
    """Replace the command's parameter `settings` by every corpus option; it receives a CorpusSettings."""
    return _with_options(command, "settings", OPTIONS, _settings)


def with_reading_options(command: Command) -> Command:
    """Replace the parameter `reading` by the options that new text may change.

    It receives a dict of those that were given, to pass on as `read_new_documents(..., **reading)`.
    """
    return _with_options(command, "reading", READING_OPTIONS, dict)
