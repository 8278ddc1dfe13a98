"""The sizes past which an import is refused. Each lies well above what real graphs need."""

from ...domain.errors import TooLarge

UPLOAD_BYTES = 32 << 30
UNPACKED_BYTES = 64 << 30
"""All that archives and gzip files unpack to, together."""
UNPACK_RATIO = 500
"""How many times its own size a file may unpack to, once past `UNPACK_ALLOWANCE`. Graphs reach about 50."""
UNPACK_ALLOWANCE = 64 << 20
FILES = 10_000
LINE_BYTES = 16 << 20
"""One line or row, and so one source text."""
FIELD_BYTES = 256 << 10
"""Any field but a source text."""
COLUMNS = 2_000
SCORES = 64
IN_MEMORY_BYTES = 1 << 30
"""What is parsed whole, such as a single JSON document."""
ROWS = 1_000_000_000


def too_long(file: str, line: int) -> TooLarge:
    return TooLarge(f"{file}, line {line}: longer than the limit of {size(LINE_BYTES)}.")


def size(count: int) -> str:
    unit = min(3, (count.bit_length() - 1) // 10)
    return f"{count / 1024**unit:g} {('bytes', 'KiB', 'MiB', 'GiB')[unit]}"
