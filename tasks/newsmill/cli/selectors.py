"""The selector options, which `export`, `evaluate export` and `lm` share."""

from annotationlib import Format
from collections.abc import Callable, Sequence
from functools import wraps
from inspect import Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from newsmill.cli.options import OptionalLanguage

if TYPE_CHECKING:
    from newsmill.jobs.export.selection import SelectionRequest

type Command = Callable[..., None]

CASE_HELP = "lower, upper, mixed (names keep their capitals), or original (mixed, and _ joins multiword units)."


def _build_request(
    language: OptionalLanguage = None,
    topics: Annotated[
        list[str] | None,
        typer.Option("--topic", metavar="T", help="A topic's key, name or keyword, with its subtopics."),
    ] = None,
    excluded_topics: Annotated[
        list[str] | None, typer.Option("--exclude", "--exclude-topic", metavar="T", help="A topic to leave out.")
    ] = None,
    min_score: Annotated[
        float | None, typer.Option(metavar="S", help="The lowest score of a topic that counts, 0 to 1.")
    ] = None,
    since: Annotated[
        str | None, typer.Option("--since", "--from", metavar="DATE", help="The first day, month or year.")
    ] = None,
    until: Annotated[
        str | None, typer.Option("--until", "--to", metavar="DATE", help="The last day, month or year.")
    ] = None,
    sources: Annotated[
        list[str] | None, typer.Option("--source", metavar="HOST", help="A site, with its subdomains.")
    ] = None,
    entities: Annotated[
        list[str] | None, typer.Option("--entity", metavar="NAME", help="A named entity that is mentioned.")
    ] = None,
    topics_of: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Select the topics and language of this text.")
    ] = None,
    like: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Rank the selected text by its similarity to this sample.")
    ] = None,
    word_count: Annotated[
        int | None,
        typer.Option("--words", metavar="N", help="With --like, take N words instead of the size that fits best."),
    ] = None,
) -> SelectionRequest:
    from newsmill.jobs.export.selection import SelectionRequest

    return SelectionRequest(
        language,
        topics or (),
        excluded_topics or (),
        min_score,
        since,
        until,
        sources or (),
        entities or (),
        like,
        topics_of,
        word_count,
    )


def add_selector_options(omitted: Sequence[str] = ()) -> Callable[[Command], Command]:
    """Replace a command's `request` parameter with the options not in `omitted`. Typer has no option groups."""
    parameters = signature(_build_request, annotation_format=Format.FORWARDREF).parameters
    selectors = {name: parameter for name, parameter in parameters.items() if name not in omitted}

    def decorate_command(command: Command) -> Command:
        first_parameter, _, *other_parameters = signature(
            command, annotation_format=Format.FORWARDREF
        ).parameters.values()

        @wraps(command, assigned=("__name__", "__doc__"))
        def run_command(**options: Any) -> None:
            command(request=_build_request(**{name: options.pop(name) for name in selectors}), **options)

        run_command.__signature__ = Signature([first_parameter, *selectors.values(), *other_parameters])  # type: ignore[attr-defined]
        return run_command

    return decorate_command
