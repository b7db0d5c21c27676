"""The studies on the disk. Each has a folder, which only its user can read.

study.json    the choices, in format `FORMAT`
files/        a copy of the table, and of each other file that was given
folds/        the finished folds of a run that has not ended, from which it can go on
result/       the ordinary output folder, which appears only once it is whole
"""

import hashlib
import re
import secrets
import shutil
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

import msgspec

from leanfit.app.choices import Choices, Parsed, Upload
from leanfit.errors import InputError
from leanfit.files import write_file
from leanfit.settings import Options

FORMAT = 1
_RECORD = "study.json"
_ID = re.compile(r"\d{4}-\d\d-\d\d-[0-9a-f]{8}")


class StudyRecord(msgspec.Struct, kw_only=True):
    """The contents of study.json. A new field needs a default, so that older files open."""

    format: int = FORMAT
    created: datetime
    choices: Choices = msgspec.field(default_factory=Choices)
    credit: str = ""  # This names the source of an example's table.
    asked_what_is_known: bool = False  # The user has seen which columns go into the study.
    started: bool = False  # It was run with these choices, though perhaps not to its end.
    command: str = ""  # This gives the same result in a terminal.
    model_name: str = ""  # Only a saved model that was opened has this, and it has no table.
    rule: str = ""  # This rule's model is used and exported. With none, the recommended one is.
    use: Choices = msgspec.field(default_factory=Choices)  # These are about the new rows.


class _RecordFormat(msgspec.Struct):
    """The one field that the study.json of every release has."""

    format: int


@dataclass
class StoredStudy:
    """One study as it lies on the disk, whether it has run or not."""

    folder: Path
    record: StudyRecord

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def choices(self) -> Choices:
        return self.record.choices

    @property
    def name(self) -> str:
        return self.choices.table.name if self.choices.table else self.record.model_name

    @property
    def table_path(self) -> Path:
        """Return where the copy of the table is."""
        if self.choices.table is None:
            raise InputError("This is a saved model. It has no table to study.")
        return self.choices.table.path(self.folder)

    @property
    def targets(self) -> list[str]:
        return self.choices.options.get("target", [])

    @property
    def has_a_question(self) -> bool:
        """Tell whether the user has been through the step Question with an outcome."""
        return bool(self.targets) and self.record.asked_what_is_known

    @property
    def result(self) -> Path:
        return self.folder / "result"

    @property
    def model_file(self) -> Path:
        """Return the file of the model that the user has picked to use and to export."""
        rule = self.record.rule
        return self.result / (f"models/{rule}.json" if rule else "model.json")

    @property
    def is_finished(self) -> bool:
        return self.result.is_dir()

    @property
    def uploads(self) -> list[Upload]:
        return [*self.choices.files.values(), *self.record.use.files.values()]

    def parse_options(self) -> Parsed[Options]:
        return self.choices.parse(Options, self.folder)

    def with_file_names(self, message: str) -> str:
        """Replace the path of each copy in a message by the name that the user knows."""
        for upload in self.uploads:
            message = message.replace(str(upload.path(self.folder)), upload.name)
        return message

    def keep(self, name: str, stream: IO[bytes]) -> Upload:
        """Copy a file into the study's folder."""
        digest = hashlib.sha256()
        for block in _blocks(stream):
            digest.update(block)
        upload = Upload(name, digest.hexdigest()[:20])
        path = upload.path(self.folder)
        if not path.exists():
            write_file(path, _blocks(stream))
        return upload


def _blocks(stream: IO[bytes]) -> Iterator[bytes]:
    stream.seek(0)
    return iter(lambda: stream.read(2**20), b"")


class Store:
    """A folder of studies. Whoever reads a study to change it must hold `lock`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.lock = threading.RLock()

    def new(self) -> StoredStudy:
        """Return a study with an empty folder. It is listed once it has been saved."""
        now = datetime.now(UTC)
        folder = self.folder / f"{now.astimezone():%Y-%m-%d}-{secrets.token_hex(4)}"
        folder.mkdir(mode=0o700)
        return StoredStudy(folder, StudyRecord(created=now))

    def get(self, id: str) -> StoredStudy:
        try:
            with self.lock:
                content = (self._folder_of(id) / _RECORD).read_bytes()
            if msgspec.json.decode(content, type=_RecordFormat).format > FORMAT:
                raise InputError("This study is from a later release of leanfit, and needs that.")
            return StoredStudy(self.folder / id, msgspec.json.decode(content, type=StudyRecord))
        except FileNotFoundError:
            raise InputError("This study is no longer there. It may have been deleted.") from None
        except (OSError, msgspec.DecodeError):
            raise InputError("The choices of this study cannot be read.") from None

    def all(self) -> list[StoredStudy]:
        """Return the studies that can be opened, the newest first."""
        studies = []
        for id in self._ids():
            with suppress(InputError):
                studies.append(self.get(id))
        return sorted(studies, key=lambda study: study.record.created, reverse=True)

    def unreadable(self) -> dict[str, str]:
        """Say why each other folder cannot be opened. It may hold rows, so it is never hidden."""
        reasons = {}
        for id in self._ids():
            try:
                self.get(id)
            except InputError as error:
                saved = (self.folder / id / _RECORD).exists()
                reasons[id] = error.questions[0].message if saved else "It is incomplete."
        return reasons

    def save(self, study: StoredStudy) -> None:
        """Write the choices, and delete each file that they no longer name."""
        with self.lock:
            content = msgspec.json.format(msgspec.json.encode(study.record), indent=1)
            write_file(study.folder / _RECORD, content)
            for folder in study.folder.glob("files/*"):
                if folder.name not in {upload.digest for upload in study.uploads}:
                    shutil.rmtree(folder, ignore_errors=True)

    def variation(self, changed: StoredStudy) -> StoredStudy:
        """Return a study with the changed choices, and leave the one that was run as it is."""
        alike = (
            other for other in self.all() if other.choices.give_the_same_study(changed.choices)
        )
        study = next(alike, None) or self._copy_of(changed)
        self.save(self.get(changed.id))  # This deletes any file that came with the change.
        return study

    def _copy_of(self, original: StoredStudy) -> StoredStudy:
        study = self.new()
        study.record.choices = original.choices
        study.record.credit = original.record.credit
        study.record.asked_what_is_known = original.record.asked_what_is_known
        for upload in original.choices.files.values():
            with upload.path(original.folder).open("rb") as stream:
                study.keep(upload.name, stream)
        self.save(study)
        return study

    def count_looks(self, study: StoredStudy) -> int:
        """Count the other studies that were run on the same table and outcome."""
        others = (other for other in self.all() if other.is_finished and other.id != study.id)
        return sum(_table_and_outcome(other) == _table_and_outcome(study) for other in others)

    def delete(self, id: str) -> None:
        folder = self._folder_of(id)
        with self.lock:
            shutil.rmtree(folder, ignore_errors=True)
        if folder.exists():
            raise InputError(f"Some files in {folder} are in use. Close them, and delete it again.")

    def _ids(self) -> list[str]:
        return [folder.name for folder in self.folder.iterdir() if _ID.fullmatch(folder.name)]

    def _folder_of(self, id: str) -> Path:
        if not _ID.fullmatch(id):
            raise InputError("There is no such study.")
        return self.folder / id


def _table_and_outcome(study: StoredStudy) -> tuple[str | None, set[str]]:
    table = study.choices.table
    return (table.digest if table else None), set(study.targets)
