"""The `key = value` files that lie beside charts: song.ini and Pack.ini."""

from chartkit.formats.source import File


def read_ini(file: File | None) -> dict[str, tuple[str, int]]:
    """Each value and its line, by key in small letters. The games ask no more of the syntax."""
    fields = {}
    for number, line in enumerate(file.text.lines() if file else (), 1):
        key, equals, value = line.partition("=")
        if equals:
            fields[key.strip().lower()] = (value.strip(), number)
    return fields
