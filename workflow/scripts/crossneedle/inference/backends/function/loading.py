"""Load a user's function into its own process, and word its exceptions without their secrets."""

import hashlib
import inspect
import io
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import import_module
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from crossneedle.domain.errors import UserError, suggestion
from crossneedle.inference.backends.function.own_code import CodeLocation, is_library
from crossneedle.io.redaction import redacted, secrets_in

_SIGNATURE = "(question: str, documents: list[dict]) -> str"
_LONGEST_REASON = 300
_MOST_CAUSES = 5


def watch_imports(loaded: dict[Path, str]) -> None:
    """From now on, put the digest of each of the user's files that is imported into `loaded`."""
    usual = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        if is_library(file := Path(loader.path).absolute()):
            return usual(loader, name)
        # Not through cached bytecode, which misses an edit made within the same second.
        code = file.read_bytes()
        loaded[file] = hashlib.sha256(code).hexdigest()
        return compile(code, file, "exec", dont_inherit=True)

    SourceFileLoader.get_code = get_code  # type: ignore[assignment, method-assign]


def watch_warnings(warned: list[str]) -> None:
    """From now on, put each warning that the user's own files give into `warned`, without secrets."""
    usual = warnings.showwarning

    def show(message: Warning | str, category: type[Warning], filename: str, *rest: Any, **keys: Any) -> None:
        usual(message, category, filename, *rest, **keys)
        if not is_library(Path(filename).absolute()):
            error = sys.exception()
            warned.append(redacted(str(message), _secrets_near(error) if error else ())[:_LONGEST_REASON])

    warnings.showwarning = show


def redact_output() -> None:
    """From now on, keep out of what is printed the secrets that only this process knows, as from .env."""
    sys.stdout, sys.stderr = (
        _RedactingStream(stream.buffer, "utf-8", "backslashreplace", write_through=True)
        for stream in (sys.stdout, sys.stderr)
    )


class _RedactingStream(io.TextIOWrapper):
    """A text stream that hides secrets in whatever is written to it."""

    def write(self, text: str) -> int:
        error = sys.exception()
        super().write(redacted(text, _secrets_near(error) if error else ()))
        return len(text)


def load_function(source: CodeLocation, name: str, attribute: str) -> Callable[..., Any]:
    """Import the module at `source` and return its function `attribute`, or raise if that is unfit.

    `name` is what the user calls it.
    """
    sys.path[:] = [*map(str, source.before_libraries), *sys.path, *map(str, source.after_libraries)]
    try:
        function: Any = import_module(source.module) if source.module else _run_as_module(source.file)
    except (Exception, SystemExit) as error:
        advice = ""
        if isinstance(error, ModuleNotFoundError):
            advice = f"\nIt runs in {sys.executable}. Install what it needs there."
        raise UserError(f"{name} could not be loaded.\n{traceback_of(error)}{advice}") from None
    for part in attribute.split("."):
        owner, function = function, getattr(function, part, None)
    if not callable(function):
        raise UserError(
            f"{source.file} has no function {attribute}.{suggestion(part, dir(owner))} "
            f"It needs `def {part}{_SIGNATURE}`."
        )
    try:
        inspect.signature(function, follow_wrapped=False).bind("", [])
    except TypeError as error:
        raise UserError(f"{name} must take {_SIGNATURE}, but: {error}.") from None
    return function  # type: ignore[no-any-return]


def reason_of(error: BaseException) -> str:
    """Return the exception's type and message in one short line, without secrets.

    It is shortened last, so that no half of a key is left.
    """
    return _headline(error, list(_secrets_near(error)))[:_LONGEST_REASON]


def traceback_of(error: BaseException) -> str:
    """Return the user's part of the traceback without secrets, after those of the exception's causes."""
    secrets, blocks = list(_secrets_near(error)), []
    for one in reversed(list(_with_causes(error))):
        lines = ["Traceback (most recent call last):"]
        for frame in traceback.extract_tb(one.__traceback__):
            if Path(frame.filename).parent != Path(__file__).parent and not frame.filename.startswith(
                "<frozen"
            ):
                lines.append(f'  File "{frame.filename}", line {frame.lineno}, in {frame.name}')
                lines.append(f"    {redacted(frame.line or '', secrets)}")
        blocks.append("\n".join([*lines, _headline(one, secrets)]))
    return "\n\nThat led to:\n\n".join(blocks)


def _run_as_module(file: Path) -> ModuleType:
    """Run a Python file as a new module, and return that."""
    name = file.stem if file.stem not in sys.modules else f"{file.stem}_under_audit"
    spec = spec_from_file_location(name, file)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _headline(error: BaseException, secrets: list[str]) -> str:
    """Return the exception's type and message, with the secrets hidden."""
    try:
        message = str(error)
    except Exception:
        message = "its message cannot be printed"
    return f"{type(error).__name__}: {redacted(message, secrets)}"


def _with_causes(error: BaseException) -> Iterator[BaseException]:
    """Yield the exception, and then the few that led to it."""
    for _ in range(_MOST_CAUSES):
        yield error
        if (cause := error.__cause__ or (None if error.__suppress_context__ else error.__context__)) is None:
            return
        error = cause


def _secrets_near(error: BaseException) -> Iterator[str]:
    """Yield what the code that raised holds under names such as `api_key`, also in an object or a dict."""
    for one in _with_causes(error):
        for frame, _ in traceback.walk_tb(one.__traceback__):
            if is_library(Path(frame.f_code.co_filename)):
                continue
            variables = {**frame.f_globals, **frame.f_locals}
            yield from secrets_in(variables)
            for value in variables.values():
                # An object of theirs may raise anything when it is looked at.
                with suppress(Exception):
                    yield from secrets_in(value if isinstance(value, dict) else vars(value))
