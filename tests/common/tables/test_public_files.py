"""Published files, against a plain reading that is told each one's format."""

import csv

import numpy as np
import polars as pl
import pytest

from foglasso.tables import read_table
from tests.shared import shared

DATA = shared("data")


def cells(name, **dialect):
    with open(DATA / "as-saved" / name, encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, **dialect))


def test_air_quality():
    header, *rows = cells("AirQualityUCI.csv", delimiter=";")
    clean = np.array([[float(c.replace(",", ".")) for c in row[2:15]] for row in rows if row[0]])
    table = read_table(DATA / "as-saved/AirQualityUCI.csv", missing=["-200"])
    assert table.names == tuple(header[2:15])
    np.testing.assert_array_equal(table.values, np.where(clean == -200, np.nan, clean))


@pytest.mark.parametrize("name", ["SRU_data.txt", "diabetes.tab.txt"])
def test_tables_with_spaces_and_tabs(name):
    path = DATA / "as-saved" / name
    np.testing.assert_array_equal(read_table(path).values, np.loadtxt(path, skiprows=1))


def test_grafana():
    _, *rows = cells("grafana_joinbyfield.csv")
    clean = np.array([[float(cell or "nan") for cell in row[1:]] for row in rows])
    table = read_table(DATA / "as-saved/grafana_joinbyfield.csv")
    np.testing.assert_array_equal(table.values, clean)


def test_influx():
    rows = [row for row in cells("influxdb_light_query.csv")[4:] if row]
    table = read_table(DATA / "as-saved/influxdb_light_query.csv")
    assert table.names == ("balcony", "bedroom", "living_room")
    clean = [[float(row[6] or "nan") for row in rows if row[10] == name] for name in table.names]
    np.testing.assert_array_equal(table.values.T, clean)


@pytest.mark.parametrize("path", sorted(DATA.glob("*.parquet")), ids=lambda path: path.stem)
def test_parquet(path):
    clean = pl.read_parquet(path).drop("time", "split", strict=False)
    table = read_table(path)
    assert table.names == tuple(clean.columns)
    np.testing.assert_array_equal(table.values, clean.to_numpy())
