import pytest

import etsbook


@pytest.fixture
def read_text(tmp_path):
    """Save lines, or rows of cells, as sales.csv and read it."""

    def read(lines, separator=",", encoding="utf-8", **options):
        lines = lines.splitlines() if isinstance(lines, str) else lines
        text = "".join((line if isinstance(line, str) else separator.join(map(str, line))) + "\n" for line in lines)
        path = tmp_path / "sales.csv"
        path.write_bytes(text.encode(encoding))
        return etsbook.read(path, **options)

    return read
