"""Log entries as CSV and as JSON Lines."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from typing import Any

from django.db.models import BooleanField, DateTimeField, JSONField, QuerySet, TextField
from django.db.models.functions import Cast

from guard.log import privacy
from guard.log.activity import Query
from guard.models import Entry

Stored = tuple[Any, ...]

BATCH = 500
# Its rows cost less, so that building each query would count.
CSV_BATCH = 1_000
_FIELDS = Entry._meta.concrete_fields
COLUMNS = [field.name for field in _FIELDS]
# A spreadsheet that expects the other separator ignores our quotes, and starts a cell after each of those.
_BEFORE_A_FORMULA = {
    separator: re.compile(rf'[{other}\r\n](?=[ \t"]*+[-=+@＝＋－＠])')
    for separator, other in ((",", ";"), (";", ","))
}


def json_lines(query: Query) -> Iterator[str]:
    for entries in query.batches(BATCH):
        records = ({name: getattr(entry, name) for name in COLUMNS} for entry in entries)
        yield "".join(
            json.dumps({**record, "at": record["at"].isoformat()}, ensure_ascii=False) + "\n"
            for record in records
        )


def _rows(entries: QuerySet[Entry]) -> list[Stored]:
    """Making models, times and lists of them would cost more than all the rest."""
    converted = (BooleanField, DateTimeField, JSONField)
    stored = [
        Cast(field.name, TextField()) if isinstance(field, converted) else field.name for field in _FIELDS
    ]
    return list(entries.values_list(*stored))


def _shown(row: Stored) -> dict[str, Any]:
    named = dict(zip(COLUMNS, row, strict=True))
    return named | privacy.entry_changes(privacy.decoded(named))


def _escaped(texts: set[str], separator: str) -> dict[str, str]:
    """Those that cannot go between quotes as they are."""
    formula = _BEFORE_A_FORMULA[separator]
    changed = {text: text.replace('"', '""') for text in texts if '"' in text}
    if formula.search("\n".join(("", *texts))):
        for text in texts:
            if formula.search(line := f"\n{text}"):
                changed[text] = formula.sub(r"\g<0>'", line)[1:].replace('"', '""')
    return changed


def _cells(name: str, values: Sequence[Any], separator: str) -> Iterable[str]:
    """One column's, without their quotes. Most hold a few values over and over, each looked at once."""
    field = Entry._meta.get_field(name)
    if name == "id":
        return map(str, values)
    if isinstance(field, DateTimeField):
        return [f"{at.replace(' ', 'T')}+00:00" for at in values]
    if isinstance(field, BooleanField):
        return map({"1": "true", "0": "false", None: ""}.__getitem__, values)
    distinct = set(values)
    if set(map(type, distinct)) != {str}:
        texts = {value: "" if value is None else str(value) for value in distinct}
        values, distinct = list(map(texts.__getitem__, values)), set(texts.values())
    changed = _escaped(distinct, separator)
    return map(changed.get, values, values) if changed else values


def _lines(rows: Iterable[Iterable[str]], separator: str) -> str:
    return '"' + '"\r\n"'.join(map(f'"{separator}"'.join, rows)) + '"\r\n'


def csv_pieces(query: Query, separator: str) -> Iterator[str]:
    # The BOM tells Excel that the accents are UTF-8.
    yield "\ufeff" + _lines([COLUMNS], separator)
    for rows in filter(None, query.batches_of(CSV_BATCH, _rows, _shown)):
        columns = dict(zip(COLUMNS, map(list, zip(*rows, strict=True)), strict=True))
        privacy.mask_stored(columns)
        cells = map(_cells, COLUMNS, columns.values(), repeat(separator))
        yield _lines(zip(*cells, strict=True), separator)
