import pytest

from foglasso.tables import read_table


@pytest.fixture
def read(tmp_path):
    """Save text as a file, and read it."""

    def read(text, encoding="utf-8", **options):
        path = tmp_path / "table.csv"
        path.write_bytes(text.encode(encoding))
        return read_table(path, **options)

    return read
