"""Which cells and names anything of the user's could read."""

import pytest
from savers import SAVERS, add_chart, saved_by, with_pivot_table, written

from xl_conformal.xlsx.addresses import Area, column_letters
from xl_conformal.xlsx.calc.calculator import Given
from xl_conformal.xlsx.calc.reach import reach
from xl_conformal.xlsx.calc.references import References
from xl_conformal.xlsx.calc.syntax import parse
from xl_conformal.xlsx.drawings import charts_on
from xl_conformal.xlsx.package import Package
from xl_conformal.xlsx.pinning import users_formulas

OUR_NAMES = ["h_seen", "h_unseen", "last_row", "h_listed"]
OUR_AREAS = [Area.of("Ours", "A:T")]


def _both(book):
    ours, mine = book.add_worksheet("Ours"), book.add_worksheet("Mine")
    look = book.add_format({"bold": True})
    book.define_name("h_seen", "=Ours!$B$1:INDEX(Ours!$B:$B,last_row)")
    book.define_name("last_row", "=Ours!$C$1")
    book.define_name("h_listed", "=Ours!$D$1:$D$3")
    book.define_name("h_unseen", "=Ours!$P$1")
    book.define_name("theirs", "=Ours!$E$1")
    ours.write_formula("A2", "=Q2+h_unseen")
    ours.conditional_format(
        "A2:A9", {"type": "formula", "criteria": "=R2>h_unseen", "format": look}
    )
    ours.print_area("A1:T9")
    add_chart(book, ours, "A20", values="=Ours!$S$1:$S$3")
    ours.write_formula("V2", "=A2")
    ours.conditional_format("V2:W9", {"type": "formula", "criteria": "=F2>0", "format": look})
    mine.write_formula("A1", '=SUM(H_SEEN)&"h_unseen"')
    mine.data_validation("A2", {"validate": "list", "source": "=h_listed"})
    mine.write_url("A3", "internal:Ours!I1")
    add_chart(book, mine, "A20", values="=Ours!$J$1:$J$3")


def areas_read(book, given, our_names, our_areas, our_charts=()):
    found = users_formulas(book, given, our_names, our_areas, our_charts)
    return {area for text, site in found for area in reach(parse(text), site, References(book, {}))}


@pytest.mark.parametrize("saver", SAVERS)
def test_only_what_the_user_reads_counts(saver):
    book = Package(saved_by(saver, written(_both)))
    whose = (book, Given(), OUR_NAMES, OUR_AREAS, [charts_on(book, "Ours")[0].part])
    areas = areas_read(*whose)
    read = {column_letters(c) for area in areas for c in range(area.left, area.right + 1)}
    assert "".join(sorted(read)) == "ABCDEFGIJ" and Area.of("Ours", "F2:G9") in areas
    assert areas_read(*whose[:-1]) - areas == {Area.of("Ours", "S1:S3")}


def test_indirect_could_read_anything():
    def fill(book):
        book.add_worksheet("Ours")
        book.add_worksheet("Mine").write_formula("A1", '=INDIRECT("h_seen")')
        book.define_name("h_seen", "=Ours!$B$1")

    whose = (Package(written(fill)), Given(), OUR_NAMES, OUR_AREAS)
    assert Area.whole("Ours") in areas_read(*whose)


def test_sparklines_shapes_and_pivot_tables_read_cells_too():
    def fill(book):
        sheet = book.add_worksheet("Ours")
        sheet.add_sparkline("A1", {"range": "Ours!B1:B3"})
        sheet.insert_textbox("D1", "", {"textlink": "=$C$1"})

    areas = areas_read(Package(written(fill)), Given(), [], OUR_AREAS)
    assert areas == {Area.of("Ours", "B1:B3"), Area.of("Ours", "C1")}
    assert Area.of("Data", "A1:B4") in areas_read(with_pivot_table(), Given(), [], [])
