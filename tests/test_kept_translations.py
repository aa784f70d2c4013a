"""What is kept between runs only saves time: whatever becomes of it, the results are the same."""

import pytest
from books import new_book
from portfolios import portfolio

from xl_conformal.xlsx.engine import kept, worked_out
from xl_conformal.xlsx.runs import Run


@pytest.fixture
def translations(tmp_path, monkeypatch):
    """The formulas that have had to be translated."""
    made, translated = [], kept.translated
    monkeypatch.setattr(kept, "FILE", tmp_path / "bytecode" / "kept.formulas")
    monkeypatch.setattr(kept, "translated", lambda *key: made.append(key[0]) or translated(*key))
    kept._known.cache_clear()
    yield made
    kept._known.cache_clear()


def in_a_new_run(formula, array=False):
    kept._known.cache_clear()
    [[result]] = worked_out([Run("S", "A", 1, 1, lambda _: formula, array=array)], {})
    return result


def test_a_formula_is_translated_only_in_the_first_run_that_has_it(translations):
    formulas = ["2*3", '"a"&"é"', "2*3", '"a"&"é"']
    assert list(map(in_a_new_run, formulas)) == [6, "aé", 6, "aé"]
    assert translations == formulas[:2]


def test_an_array_formula_is_kept_apart_from_a_plain_one(translations):
    assert [in_a_new_run("2*3", array) for array in (False, True)] == [6, 6]
    assert len(translations) == 2


def with_other_bytecode(data):
    """The text comes twice: in the formula, and then in its bytecode."""
    return b"wrong".join(data.rsplit(b"first", 1))


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda data: data[:-9], with_other_bytecode],
    ids=["emptied", "cut short", "altered"],
)
def test_a_damaged_file_is_made_again(damage, translations):
    in_a_new_run('"first"')
    kept.FILE.write_bytes(damage(kept.FILE.read_bytes()))
    assert [in_a_new_run('"first"') for _ in range(2)] == ["first"] * 2
    assert len(translations) == 2


@pytest.mark.parametrize("changed", ["kept.TRANSLATOR", "kept.importlib.util.MAGIC_NUMBER"])
def test_another_translator_or_python_starts_afresh(changed, translations, monkeypatch):
    in_a_new_run("2*3")
    monkeypatch.setattr(f"xl_conformal.xlsx.engine.{changed}", b"another")
    assert in_a_new_run("2*3") == 6
    assert len(translations) == 2


@pytest.mark.parametrize("obstacle", ["a file for its folder", "a folder for its file"])
def test_with_nowhere_to_keep_them_each_run_translates(obstacle, translations):
    if obstacle == "a file for its folder":
        kept.FILE.parent.touch()
    else:
        kept.FILE.mkdir(parents=True)
    assert [in_a_new_run("2*3") for _ in range(2)] == [6, 6]
    assert len(translations) == 2


def test_nothing_of_a_history_is_kept(translations, tmp_path):
    new_book(tmp_path, portfolio(12, 3).replace({"Show 0": "Private Expo"}), "--alpha", 0.2345)
    assert translations and not any("Private" in text or "2345" in text for text in translations)
    assert b"Private" not in kept.FILE.read_bytes()
