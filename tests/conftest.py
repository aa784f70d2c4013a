from types import SimpleNamespace

import pytest
import xlwings_bridge

from xl_conformal.cli import main
from xl_conformal.xlsx.engine import kept

pytest.register_assert_rewrite("cases")


@pytest.fixture(scope="session", autouse=True)
def translations_kept_apart(tmp_path_factory):
    """The tests' formulas do not join those that the installed commands load."""
    kept.FILE = tmp_path_factory.mktemp("translations") / kept.FILE.name


@pytest.fixture(scope="session")
def bridge():
    with xlwings_bridge.bridge_process() as process:
        yield process


@pytest.fixture(scope="session")
def excel(bridge):
    """Call a worksheet function through xlwings' own path."""
    return lambda *call: bridge.submit(xlwings_bridge.call, *call).result()


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run a command in the test's own folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capsys.readouterr()
        status = main(list(map(str, arguments)))
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run


def pytest_sessionfinish(session):
    """A skipped test is a check that did not run, so it fails the run."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture
def no_past_totals(monkeypatch):
    """Ranked bands add up as a workbook's formulas add them, however long the history."""
    monkeypatch.setattr("xl_conformal.history.outlook.totals.FEWEST_EDITIONS", 10**9)
