"""JSON whose values can be traced to their lines, which are sought only when asked for."""

import json
import re
from collections.abc import Iterator
from functools import reduce
from operator import getitem
from typing import Any, NamedTuple, TypeVar

import msgspec

from chartkit.chart import Place, Source
from chartkit.errors import ChartkitError
from chartkit.formats.source import File
from chartkit.formats.text import quoted

T = TypeVar("T")

_SPACE = re.compile(r"[ \t\r\n]*")
_GAP = re.compile(r"[ \t\r\n,:]*")
_PLAIN = json.JSONDecoder()
_ASCII, _UNICODE = json.JSONEncoder(), json.JSONEncoder(ensure_ascii=False)
_TYPE_WORDS = {
    "int": "a whole number",
    "float": "a number",
    "str": "text",
    "bool": "true or false",
    "array": "a list",
    "object": "an object",
    "null": "null",
}


class Span(NamedTuple):
    """A value in the text. In an object, `head` is where its key starts."""

    key: str | int
    head: int
    start: int
    end: int


class _RepeatedKeyError(Exception):
    pass


def _object_with_unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise _RepeatedKeyError
    return fields


class JsonText:
    """A parsed file. `strict` refuses a repeated key, a number in quotes, and trailing text."""

    def __init__(self, file: File, *, strict: bool) -> None:
        self.file = file
        self._strict = strict
        self.string = file.text.string
        self._members: dict[int, list[Span]] = {}
        decoder = json.JSONDecoder(object_pairs_hook=_object_with_unique_keys if strict else None)
        start = _skip(_SPACE, self.string, 0)
        try:
            try:
                self.value, end = decoder.raw_decode(self.string, start)
            except _RepeatedKeyError:
                self.root = Span("", start, start, _PLAIN.raw_decode(self.string, start)[1])
                raise next(self._repeats(self.root)) from None
        except json.JSONDecodeError as error:
            raise self._syntax_error(error) from error
        except (RecursionError, ValueError) as error:
            raise file.error("bad JSON: it nests too deeply, or has too long a number") from error
        self.root = Span("", start, start, end)
        if strict and (rest := _skip(_SPACE, self.string, end)) < len(self.string):
            raise file.error("bad JSON: there is more after its end", file.text.line_at(rest))

    def members(self, span: Span) -> list[Span]:
        if span.start not in self._members:
            self._members[span.start] = list(self._scan(span))
        return self._members[span.start]

    def span_at(self, place: Place) -> Span:
        """The value at `place`, or else the nearest one that would enclose it."""
        span = self.root
        for step in place:
            members = self.members(span)
            if isinstance(step, int):
                members = members[step : step + 1]
            if (member := next((m for m in reversed(members) if m.key == step), None)) is None:
                break
            span = member
        return span

    def locate(self, place: Place) -> Source:
        return self.file.at(self.file.text.line_at(self.span_at(place).head))

    def error(self, place: Place, cause: str) -> ChartkitError:
        field = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in place)
        return self.file.error(f"{field[1:]}: {cause}" if field else cause, self.locate(place).line)

    def require_version(self, noun: str, known: int) -> None:
        """Comes before all else, since a newer file's new fields would read as slips."""
        version = self.value.get("version") if isinstance(self.value, dict) else None
        if isinstance(version, int) and version > known:
            cause = f"this {noun} file is version {version}, from a newer chartkit"
            line = self.locate(("version",)).line
            raise self.file.error(f"{cause}; this one reads up to {known}. Upgrade chartkit", line)

    def convert(self, kind: type[T], root: Place = ()) -> T:
        """The value at `root` as `kind`, or an error that gives the line and the field."""
        try:
            return msgspec.convert(reduce(getitem, root, self.value), kind, strict=self._strict)
        except msgspec.ValidationError as error:
            raise self._field_error(str(error), kind, root) from error
        except UnicodeError as error:
            raise self.file.error("bad JSON: a \\u escape is half a character") from error

    def _scan(self, span: Span) -> Iterator[Span]:
        opening = self.string[span.start]
        at, index = _skip(_SPACE, self.string, span.start + 1), 0
        while opening in "[{" and at < span.end - 1:
            head, key = at, index
            if opening == "{":
                key, at = _PLAIN.raw_decode(self.string, at)
                at = _skip(_GAP, self.string, at)
            end = _PLAIN.raw_decode(self.string, at)[1]
            yield Span(key, head, at, end)
            at, index = _skip(_GAP, self.string, end), index + 1

    def _repeats(self, span: Span, depth: int = 0) -> Iterator[ChartkitError]:
        seen = set()
        for member in self._scan(span) if depth < 8 else ():
            if member.key in seen:
                line = self.file.text.line_at(member.head)
                yield self.file.error(f"the field {quoted(member.key)} is given twice", line)
            seen.add(member.key)
            yield from self._repeats(member, depth + 1)
        if not depth:
            yield self.file.error("a field is given twice")

    def _syntax_error(self, error: json.JSONDecodeError) -> ChartkitError:
        """A missing or spare comma is reported where it is, not where the parser noticed."""
        before, after = self.string[: error.pos].rstrip(), self.string[error.pos :].strip()
        position, cause = (
            error.pos,
            f"{error.msg.removesuffix(' at').lower()} at {quoted(after[:20])}",
        )
        if not after:
            position, cause = len(before), "the file ends too early" if before else "it is empty"
        elif re.match(r",\s*[]}]", before[-1:] + after) or "trailing comma" in error.msg:
            position, cause = len(before), "a comma follows the last item"
        elif "','" in error.msg and after[0] in '{["':
            position, cause = (
                len(before),
                f"a comma is missing after {quoted(before[-20:].strip())}",
            )
        return self.file.error(f"bad JSON: {cause}", self.file.text.line_at(position))

    def _field_error(self, message: str, kind: type, root: Place) -> ChartkitError:
        from difflib import get_close_matches

        cause, _, path = (
            message.rpartition(" - at `$") if " - at `$" in message else (message, "", "")
        )
        way: Place = tuple(
            name or int(index) for name, index in re.findall(r"\.(\w+)|\[(\d+)]", path)
        )
        place, expected = (*root, *way), _type_at(kind, way)
        if found := re.search(r"unknown field `(.*)`", cause, re.S):
            known = _field_names(expected)
            close = get_close_matches(found[1].lower()[:40], known, 1, 0.5)
            hint = f"did you mean {close[0]!r}?" if close else f"known are {', '.join(known)}"
            line = self.locate((*place, found[1])).line
            return self.file.error(f"unknown field {quoted(found[1])}; {hint}", line)
        if found := re.search(r"missing required field `(.*)`", cause):
            return self.error(place, f"the field {found[1]!r} is missing")
        span = self.span_at(place)
        if isinstance(expected, msgspec.inspect.Metadata) and expected.extra:
            cause = f"expected {expected.extra['expected']}"
        else:
            cause = re.sub(r"`([^`]*)`", _type_words, cause.split(", got ")[0])
            cause = cause[:1].lower() + cause[1:]
        given = quoted(" ".join(self.string[span.start : span.end].split()))[1:-1]
        return self.error(place, f"{cause}, not {given}")


def _skip(pattern: re.Pattern[str], string: str, position: int) -> int:
    found = pattern.match(string, position)
    return found.end() if found else position


def _type_words(found: re.Match[str]) -> str:
    return " or ".join(_TYPE_WORDS.get(name, name) for name in found[1].split(" | "))


def _type_at(kind: type, place: Place) -> Any:
    info: Any = msgspec.inspect.type_info(kind)
    for step in place:
        if isinstance(step, int):
            info = getattr(info, "item_type", None)
        else:
            fields = getattr(info, "fields", ())
            info = next((field.type for field in fields if field.encode_name == step), None)
        if isinstance(info, msgspec.inspect.UnionType) and info.includes_none:
            info = info.types[0]
    return info


def _field_names(info: Any) -> list[str]:
    return [field.encode_name for field in getattr(info, "fields", ())]


def inline(value: object, *, ascii_only: bool = False) -> str:
    return (_ASCII if ascii_only else _UNICODE).encode(value)


def laid_out(value: object, indent: str = "", *, ascii_only: bool = False) -> str:
    """JSON with an item a line: only what holds no list and no object stays on one."""
    inner = indent + "  "
    if isinstance(value, dict) and _is_nested(value):
        fields = (
            f"{inline(k)}: {laid_out(v, inner, ascii_only=ascii_only)}" for k, v in value.items()
        )
        return f"{{\n{inner}" + f",\n{inner}".join(fields) + f"\n{indent}}}"
    if not (isinstance(value, list) and value and isinstance(value[0], dict)):
        return inline(value, ascii_only=ascii_only)
    if _is_nested(value[0]):
        items = f",\n{inner}".join(laid_out(item, inner, ascii_only=ascii_only) for item in value)
    else:  # thousands of notes, which all open with one key: no string can hold it unescaped
        opening = "{" + inline(next(iter(value[0])))
        items = inline(value, ascii_only=ascii_only)[1:-1]
        items = items.replace(f"}}, {opening}", f"}},\n{inner}{opening}")
    return f"[\n{inner}{items}\n{indent}]"


def _is_nested(fields: dict[str, object]) -> bool:
    return any(isinstance(value, dict | list) for value in fields.values())


def file_bytes(value: object) -> bytes:
    # A file name that is not UTF-8 comes as lone surrogates, which JSON can hold as escapes.
    return (laid_out(value) + "\n").encode(errors="backslashreplace")
