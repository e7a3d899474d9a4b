"""Translatable messages, and the base class of every package's errors.

The libraries do not import gettext. They produce a message id with parameters, and the code that
displays it chooses the language. `deploy/messages.py` extracts the string literal that is
the first argument of `Message` or of an error class.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any

type Parameter = str | int | float | Message


@dataclass(frozen=True, init=False)
class Message:
    """A gettext message id, which is the English text, and the values of its placeholders.

    `Message("Line %(line_number)s: %(cause)s", line_number=12, cause=error)`. A parameter that is
    a `Message` or a `DoslovaError` is translated too. Without parameters, `%` is a literal.
    """

    message_id: str
    params: Mapping[str, Parameter] = field(hash=False)

    def __init__(self, message_id: str, /, **params: object) -> None:
        object.__setattr__(self, "message_id", str(message_id))
        values = {name: _to_parameter(value) for name, value in params.items()}
        object.__setattr__(self, "params", values)

    def __str__(self) -> str:
        return self.render(str)

    def __bool__(self) -> bool:
        return bool(self.message_id)

    def render(self, gettext: Callable[[str], str]) -> str:
        """Return the text, with this and every nested message id translated by `gettext`."""
        # gettext maps the empty id to the catalog's header.
        template = gettext(self.message_id) if self.message_id else ""
        values = {
            name: value.render(gettext) if isinstance(value, Message) else value
            for name, value in self.params.items()
        }
        return template % values if values else template

    @classmethod
    def join(cls, parts: Iterable[object], separator: str = " ") -> Message:
        """Concatenate the non-empty parts. Those that are plain strings are not translated."""
        params = {f"part_{index}": part for index, part in enumerate(filter(None, parts))}
        return cls(separator.replace("%", "%%").join(f"%({name})s" for name in params), **params)

    def to_json(self) -> dict[str, Any]:
        params = {
            name: value.to_json() if isinstance(value, Message) else value
            for name, value in self.params.items()
        }
        return {"id": self.message_id, "params": params}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Message:
        params = {
            name: cls.from_json(value) if isinstance(value, Mapping) else value
            for name, value in data["params"].items()
        }
        return cls(data["id"], **params)


class DoslovaError(ValueError):
    """An expected failure, whose message is one line that may be shown to the user.

    The arguments are those of `Message`. To re-raise under another class and keep the message id,
    pass the original error alone: `ServiceError(error)`.
    """

    def __init__(self, message: str | Message | DoslovaError, /, **params: object) -> None:
        self.message: Message = to_message(message, **params)
        super().__init__(str(self.message))

    def __reduce__(self) -> tuple[Any, ...]:
        # The default calls __init__ with `args`, which does not fit a subclass's own signature.
        return type(self).__new__, (type(self), *self.args), self.__dict__


class FormatError(DoslovaError):
    """A transcript file cannot be read or written."""


def to_message(source: str | Message | DoslovaError, /, **params: object) -> Message:
    """Return the message of `source`. A string is a message id, to which `params` belong."""
    if isinstance(source, DoslovaError):
        return source.message
    return source if isinstance(source, Message) else Message(source, **params)


def _to_parameter(value: object) -> Parameter:
    """Reduce `value` to a type that can be pickled and stored as JSON."""
    match value:
        case Message() | DoslovaError():
            return to_message(value)
        case bool():
            return str(value)
        case Integral():
            return int(value)
        case Real():
            return float(value)
    return str(value)
