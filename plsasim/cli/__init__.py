"""The command line: thin commands over the API, which each imports only when it runs."""

import sys
import warnings
from copy import copy
from typing import Annotated, NoReturn

import typer

import plsasim as ps
from plsasim._base.storage.atomic import Terminated, tidy_ending
from plsasim.cli import (
    curation,
    demo,
    evaluation,
    inference,
    intent,
    paraphrase,
    phrases,
    ratings,
    report,
    topics,
    update,
    vectors,
)
from plsasim.cli.outputs import guarded_files
from plsasim.cli.streams import ReaderGone, guarded_streams

INTERRUPTED = 130  # the status after Ctrl-C, which Typer returns too

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    demo.demo,
    topics.fit,
    update.update,
    topics.topics,
    inference.infer,
    report.report,
    phrases.phrases,
    curation.curate,
    evaluation.evaluate,
    evaluation.sweep,
    ratings.rating_sheet,
    ratings.ratings,
):
    app.command(command.__name__.replace("_", "-"))(command)
app.add_typer(vectors.app, name="vectors")
app.add_typer(intent.app, name="intent")
app.add_typer(paraphrase.app, name="paraphrase")


def _show_version(wanted: bool) -> None:
    if wanted:
        from plsasim._base.runtime.threads import resolve_threads

        n_threads = resolve_threads(None)
        threads = f"{n_threads} thread{'s' * (n_threads > 1)}"
        print(f"plsasim {ps.__version__}, {ps.instruction_set()}, {threads}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option(
            "--version",
            callback=_show_version,
            help="Show the version, the instruction set and the thread count.",
        ),
    ] = False,
) -> None:
    """Readable topics and phrases from raw text."""


def main() -> None:
    """Run a command. A user's mistake gets one line on standard error, never a traceback."""
    warnings.formatwarning = lambda message, *_, **__: f"plsasim: warning: {message}\n"
    with guarded_streams(), guarded_files(), tidy_ending():
        sys.exit(_run())


def _app_for(name: str) -> typer.Typer:
    """The app with only this command, if there is one: Typer reads the options of all it has."""
    narrow = copy(app)
    narrow.registered_commands = [each for each in app.registered_commands if each.name == name]
    narrow.registered_groups = [each for each in app.registered_groups if each.name == name]
    return narrow if narrow.registered_commands or narrow.registered_groups else app


def _run() -> int:
    words = sys.argv[1:] or ["--help"]
    if sys.getfilesystemencoding() == "ascii" and not all(map(str.isascii, words)):
        warnings.warn(
            "the locale is ASCII, so other letters in the arguments are misread: set PYTHONUTF8=1",
            stacklevel=1,
        )
    try:
        status = _app_for(words[0])(words, prog_name="plsasim", standalone_mode=False)
        sys.stdout.flush()
    except ReaderGone:
        status = 0
    except (KeyboardInterrupt, typer.Abort):
        status = INTERRUPTED
    except Terminated:
        print("plsasim: terminated", file=sys.stderr, flush=True)
        raise
    except MemoryError:
        _fail("out of memory: use fewer topics or dimensions, a higher --min-count or less text")
    except OSError as error:
        _fail(error.strerror if error.strerror and not error.filename else str(error))
    except (ValueError, TypeError, ImportError) as error:
        _fail(str(error))
    except Exception as error:
        # Typer's usage errors, whose class comes from Click or from its own copy of it.
        if not hasattr(error, "format_message"):
            raise
        _fail(f"{error.format_message()} (see --help)", status=2)
    if status == INTERRUPTED:
        print("plsasim: interrupted", file=sys.stderr)
    return status or 0


def _fail(message: str, status: int = 1) -> NoReturn:
    print(f"plsasim: error: {' '.join(message.splitlines())}", file=sys.stderr)
    sys.exit(status)
