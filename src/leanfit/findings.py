"""The one record for what the check tells and what it asks."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Answer:
    """A statement that may be true of the table, and the options that act on it.

    Attributes
    ----------
    label : str
        The answer in the user's words, with no final full stop.
    options : mapping
        Keywords of `run`. A list adds to what was given, and None takes the option away.
    """

    label: str
    options: Mapping[str, Any]


@dataclass(frozen=True)
class Finding:
    """A remark on a table or a study. In an `InputError` it is a question, and stops the study.

    Attributes
    ----------
    kind : str
        A short name for findings of this kind, such as "identifier".
    variables : tuple of str
        The columns that it is about.
    message : str
        The text. It never holds a flag, since the app shows it too. The terminal adds the flags of
        `answers` and `about`.
    answers : tuple of Answer
        What the user can say to it, with the likeliest first.
    private : str
        More of the message. It is never shared, since it may name a person or their value.
    about : tuple of str
        The options to correct, where no answer can be offered.
    """

    kind: str
    variables: tuple[str, ...]
    message: str
    answers: tuple[Answer, ...] = ()
    private: str = ""
    about: tuple[str, ...] = ()
