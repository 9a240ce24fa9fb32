"""What a simfile's reader and writer agree on: slots, and the pack's sync convention."""

from chartkit.difficulty import Tier
from chartkit.formats.ini import read_ini
from chartkit.formats.output import SIGNATURE
from chartkit.formats.source import File

SLOTS: dict[Tier, str] = {
    "beginner": "Beginner",
    "easy": "Easy",
    "medium": "Medium",
    "hard": "Hard",
    "expert": "Challenge",
}
# Opens the files in which a chart's description is its name, and not its author's.
FIRST_LINE = f"// {SIGNATURE}"
PACK_INI = b"[Group]\nVersion=1\nSyncOffset=NULL\n"
_ITG_BIAS_S = 0.009


def bias_s(simfile: File) -> float:
    """How early the notes are written in this simfile's pack, if its Pack.ini says so."""
    sync = read_ini(simfile.near("../Pack.ini")).get("syncoffset")
    return _ITG_BIAS_S if sync and sync[0].upper() == "ITG" else 0.0
