"""The split and lab templates, worked out from scratch by formulon, in English and in German."""

import pytest
from books import edited, named
from formulon_engine import GERMAN, disagreements, recalculated


@pytest.fixture
def template(cli, tmp_path):
    def make(name):
        assert cli("new", "book.xlsx", "--template", name).status == 0
        return tmp_path / "book.xlsx"

    return make


def test_the_lab(template):
    path = template("lab")
    assert disagreements(path) == disagreements(path, GERMAN) == []


def test_the_split_template_differs_in_german_only_by_its_thousands_mark(template):
    path = template("split")
    assert disagreements(path) == []
    [(_, saved, german)] = disagreements(path, GERMAN)
    assert "between 10,652 and 14,148" in saved
    assert german.startswith("12.400, and 90% of the time between 10.652 and 14.148")


def test_a_changed_setting_is_worked_through(template):
    def set_the_forecast(book):
        named(book, "forecast").value = 20_000

    values = recalculated(edited(template("split"), set_the_forecast).read_bytes(), GERMAN)
    # The largest of the sample's nine errors is 14.1%.
    assert "between 17.180 and 22.820" in values["Bands", 6, 1]
