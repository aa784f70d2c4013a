"""The Windows add-in: what is in the file, and putting it into a stand-in for Excel's folder."""

import os
import re
import shutil
import sys
from pathlib import Path

import openpyxl
import pytest
import xlwings
import xlwings_bridge
from books import parts, repack
from pyopenvba import ExcelFile
from pyopenvba.apps.excel import ExcelApplication
from python_calamine import CalamineWorkbook
from pyvbaanalysis import ConditionalCompilationEnvironment, analyze_office_file

from xl_conformal import InputError, aci_run
from xl_conformal.cli import main
from xl_conformal.sheet.catalogue import FUNCTIONS
from xl_conformal.templates.addin import host, vba

XLWINGS = Path(xlwings.__file__).parent
XLAM, XLSM, CHECK = "xl_conformal.xlam", "xl_conformal.xlsm", "xl_conformal_check.xlsx"
SHAREPOINT = "https://example.sharepoint.com/sites/Events/Shared Documents/shows.xlsx"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("addin") / "set up"
    assert main(["addin", str(made)]) == 0
    return made


def modules(path):
    with ExcelFile(path) as file:
        return file.vba_modules()


def edit_module(path, name, old, new):
    with ExcelFile(path) as file:
        assert old in file.get_module(name)
        file.set_module(name, file.get_module(name).replace(old, new))
        file.save()


def compile_errors(path, bits=64):
    constants = {"VBA7": True, "Win32": True, "Win64": bits == 64, "Mac": False}
    found = analyze_office_file(
        path, conditional_compilation=ConditionalCompilationEnvironment(constants)
    )
    # xlwings' own module draws warnings on style. Ours must draw nothing.
    return [
        (module, note.code)
        for module, notes in found.items()
        for note in notes
        if note.severity.name == "ERROR" or module != "xlwings"
    ]


@pytest.mark.parametrize("bits", [32, 64])
def test_the_analyser_finds_nothing_wrong_with_the_vba(bits, folder):
    assert compile_errors(folder / XLAM, bits) == []


def test_the_analyser_would_find_a_missing_procedure(folder, tmp_path):
    broken = shutil.copy(folder / XLAM, tmp_path)
    edit_module(broken, "xlwings", "Sub XLPyLoadDLL", "Sub Gone")
    assert compile_errors(broken)


def test_the_wrappers_are_those_that_xlwings_would_import(folder, bridge):
    def procedures(source):
        in_excel = re.sub(r"(?s)#If App.*?Then|#Else.*?#End If", "", source)
        found = re.finditer(r"(?ms)^Function (\w+).*?^End Function", in_excel)
        return {procedure[1]: procedure[0].split() for procedure in found}

    ours = procedures(modules(folder / XLAM)["ConformalFunctions"])
    assert ours == procedures(bridge.submit(xlwings_bridge.wrappers).result()[0])
    assert set(ours) == set(FUNCTIONS)


def test_the_vba_keeps_within_what_the_editor_takes(folder):
    for source in modules(folder / XLAM).values():
        assert max(map(len, source.splitlines())) < 1_024
        assert source.count("\n") == source.count("\r\n")


def test_the_function_wizard_is_told_once_what_xlwings_would_tell_it(folder, bridge):
    """pyOpenVBA runs the code. It has no MacroOptions or application events, so we stand in."""
    source = modules(folder / XLAM)
    excel = ExcelApplication.open(folder / XLAM, with_vba=False)
    excel.add_module(
        """Public Refusing
        Sub Refuse(ByVal state)
            Refusing = state
        End Sub
        Sub Record(Macro, Description, Category, ArgumentDescriptions)
            If Refusing Then Err.Raise 1004
            Debug.Print Macro & "|" & Category & "|" & Description & "|" & _
                Join(ArgumentDescriptions, "|")
        End Sub""",
        name="Wizard",
    )
    help_code = source["ConformalHelp"].replace("Application.MacroOptions", "Record")
    excel.add_module(help_code, name="ConformalHelp")
    events = source["ThisWorkbook"].replace("Private WithEvents", "Public")
    excel.add_module(events, name="ThisWorkbook", kind="document")

    excel.run("Refuse", True)
    excel.run("ThisWorkbook.Workbook_Open")
    assert excel.console == [] and not excel.evaluate("ThisWorkbook.Host Is Nothing")
    excel.run("Refuse", False)
    excel.run("ThisWorkbook.Host_WorkbookActivate", excel.workbook)
    assert excel.evaluate("ThisWorkbook.Host Is Nothing")
    wizard = bridge.submit(xlwings_bridge.wrappers).result()[1]
    assert [line.split("|") for line in excel.console] == [
        [f"'{XLAM}'!{name}", "Conformal bands", summary, *arguments.values()]
        for name, (summary, arguments) in wizard.items()
    ]


def start_up_command(path, xlwings_module, active_settings=None):
    """Run the VBA that composes Python's command line, around what pyOpenVBA cannot do."""
    excel = ExcelApplication.open(path, with_vba=False)
    source = re.sub(r"(?m)^(\s*#.*?)\s*'.*", r"\1", xlwings_module)
    for call, stand_in in {
        "WScript.ExpandEnvironmentStrings(s)": "s",
        "GetAttr(FileSpec)": "vbDirectory",
        '"SHOW CONSOLE", False) = True': '"SHOW CONSOLE", False) = "True"',
        " Range(sht.": " sht.Range(sht.",
        'Environ("USERPROFILE")': '""',
    }.items():
        source = source.replace(call, stand_in)
    excel.add_module(source, name="xlwings")
    excel.application._this_workbook = excel.workbook
    if active_settings:
        book = openpyxl.Workbook()
        book.active.title = "xl_conformal.conf"
        book.active.append(active_settings)
        book.save(path.with_name("received.xlsx"))
        excel.activate_workbook(excel.open_workbook(path.with_name("received.xlsx")))
    return excel.run("XLPyCommand")


@pytest.mark.parametrize("name", [XLAM, XLSM])
def test_this_python_starts_even_for_a_workbook_on_sharepoint(name, folder, monkeypatch):
    # The macro workbook calls the VBA of xlwings' own add-in, which the standalone one copies.
    caller = folder / XLAM if name == XLAM else XLWINGS / "quickstart_standalone.xlsm"
    command = start_up_command(folder / name, modules(caller)["xlwings"])
    assert f'/K ""{sys.executable}" -B -c' in command
    add_folder, _, *rest = re.search(r'prepare_sys_path\(\\"(.*?)\\"', command)[1].split(";")
    monkeypatch.setattr(sys, "path", list(sys.path))
    xlwings.utils.prepare_sys_path(";".join([add_folder, SHAREPOINT, *rest]))
    # With the setting on, as it is by default. Off Windows, xlwings fails before its own message.
    with pytest.raises((xlwings.XlwingsError, UnboundLocalError)):
        xlwings.utils.prepare_sys_path(";".join(["true", SHAREPOINT, *rest]))


def test_a_workbook_cannot_choose_what_the_add_in_starts(folder, tmp_path):
    path, theirs = Path(shutil.copy(folder / XLAM, tmp_path)), ["Interpreter_Win", "other.exe"]
    ours = modules(path)["xlwings"]
    stock = modules(XLWINGS / "quickstart_addin.xlam")["xlwings"]
    assert "other.exe" in start_up_command(
        path, stock.replace('"myaddin"', '"xl_conformal"'), theirs
    )
    assert start_up_command(path, ours, theirs) == start_up_command(path, ours)
    assert "Function RunPython" in stock and not re.search(r"Function (Run|Execute)", ours)


@pytest.mark.parametrize(
    ("old", "new"), [("PROJECT_NAME As", "TITLE As"), ("Sub KillPy()", "Sub KillPy()\nRunPython x")]
)
def test_vba_from_an_xlwings_that_has_changed_is_refused(old, new):
    stock = modules(XLWINGS / "quickstart_addin.xlam")["xlwings"]
    with pytest.raises(InputError, match="pip install xlwings=="):
        vba.fitted(stock.replace(old, new))


def test_only_the_vba_and_the_settings_differ_from_xlwings_own_add_in(folder):
    ours, stock = parts(folder / XLAM), parts(XLWINGS / "quickstart_addin.xlam")
    changed = {part for part in ours | stock if ours.get(part) != stock.get(part)}
    assert changed == {"xl/vbaProject.bin", "xl/workbook.xml", "xl/worksheets/sheet1.xml"}
    with ExcelFile(folder / XLAM) as file:
        assert file.validate() == []


def test_the_macro_workbook_of_the_manual_route(folder):
    stock = parts(XLWINGS / "quickstart.xlsm")
    assert parts(folder / XLSM)["xl/vbaProject.bin"] == stock["xl/vbaProject.bin"]
    book = openpyxl.load_workbook(folder / XLSM, data_only=True)
    assert dict(book["xlwings.conf"].values)["UDF Modules"] == "xl_conformal.udfs"
    rounds = list(book["Pacing"].values)[6:]
    errors = [abs(row[2] / row[1] - 1) if row[2] else None for row in rounds]
    assert [row[7] for row in rounds[9:]] == pytest.approx(
        aci_run(errors[9:], errors[:9], 0.2).next_alpha
    )


def make_python(home):
    """Laid out as pip lays out xlwings' Windows wheel in a virtual environment."""
    (home / "Scripts").mkdir(parents=True)
    for name in ("Scripts/python.exe", "Scripts/pythonw.exe"):
        (home / name).touch()
    (home / f"xlwings64-{xlwings.__version__}.dll").touch()
    return str(home / "Scripts" / "python.exe")


@pytest.fixture
def xlstart(tmp_path, monkeypatch):
    """Windows, as far as the commands look: a Python in `venv`, and an empty APPDATA."""
    monkeypatch.setattr(host, "is_windows", lambda: True)
    monkeypatch.setattr(sys, "executable", make_python(tmp_path / "Zoë & co" / "venv"))
    monkeypatch.setenv("APPDATA", str(tmp_path / "Roaming"))
    return tmp_path / "Roaming" / "Microsoft" / "Excel" / "XLSTART"


def unticked(run):
    return [line[4:] for line in run.out.splitlines() if line.startswith("[ ]")]


def test_install_check_and_uninstall(cli, xlstart):
    before = cli("addin", "--check")
    assert before.status == 1 and not xlstart.exists()
    assert unticked(before) == [
        "The add-in is installed. Close Excel, and run: xl-conformal addin --install"
    ]
    assert cli("addin", "--install").status == 0
    assert [path.name for path in xlstart.iterdir()] == [XLAM]
    book = CalamineWorkbook.from_path(xlstart / XLAM)
    settings = dict(book.get_sheet_by_name("xl_conformal.conf").to_python())
    assert settings["Interpreter_Win"] == sys.executable.replace("python.exe", "pythonw.exe")
    assert cli("addin", "--check").status == cli("addin", "unused", "--check").status == 0

    (xlstart / "PERSONAL.XLSB").write_text("mine")
    assert cli("addin", "--uninstall").out.startswith("Removed")
    assert [path.name for path in xlstart.iterdir()] == ["PERSONAL.XLSB"]
    again = cli("addin", "--uninstall")
    assert (again.status, again.out) == (0, "The add-in was not installed.\n")


def move_python(path, monkeypatch):
    home = Path(sys.executable).parents[1]
    moved = home.rename(home.with_name("moved"))
    monkeypatch.setattr(sys, "executable", str(moved / "Scripts" / "python.exe"))


def use_another_python(path, monkeypatch):
    monkeypatch.setattr(sys, "executable", make_python(Path(sys.executable).parents[2] / "other"))


def age_xlwings(path, monkeypatch):
    edit_module(path, "xlwings", xlwings.__version__, "0.33.1")


def age_functions(path, monkeypatch):
    edit_module(path, "ConformalFunctions", ", Optional side", "")


@pytest.mark.parametrize(
    ("change", "notice"),
    [
        (move_python, "pythonw.exe is gone"),
        (use_another_python, "It uses this Python"),
        (age_xlwings, "It was built for 0.33.1"),
        (age_functions, "It has this xl-conformal's functions"),
    ],
)
def test_the_check_notices_and_installing_again_mends(change, notice, cli, xlstart, monkeypatch):
    cli("addin", "--install")
    change(xlstart / XLAM, monkeypatch)
    run = cli("addin", "--check")
    [line] = unticked(run)
    assert run.status == 1 and notice in line and line.endswith("addin --install")
    assert cli("addin", "--install").status == cli("addin", "--check").status == 0


def test_a_missing_dll_is_reported_at_once(cli, xlstart):
    next(Path(sys.executable).parents[1].glob("*.dll")).unlink()
    run = cli("addin", "--install")
    assert run.status == 1 and "virtual environment" in unticked(run)[0]
    assert "should then give" not in run.out


def damage(path):
    repack(path, parts(XLWINGS / "quickstart_addin.xlam") | {"xl/workbook.xml": b"<work"})


STRANGERS = {
    "text": lambda path: path.write_text("mine"),
    "another add-in": lambda path: shutil.copy(XLWINGS / "quickstart_addin.xlam", path),
    "damaged": damage,
    "folder": Path.mkdir,
    "broken link": lambda path: path.symlink_to("nowhere"),
}


def listing(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("stranger", STRANGERS)
def test_a_file_that_is_not_ours_is_never_replaced_or_removed(stranger, cli, xlstart, tmp_path):
    xlstart.mkdir(parents=True)
    STRANGERS[stranger](xlstart / XLAM)
    for name in (XLAM, XLSM, CHECK):
        (tmp_path / f"has {name}").mkdir()
        STRANGERS[stranger](tmp_path / f"has {name}" / name)
    before = listing(tmp_path)
    folders = ([f"has {name}"] for name in (XLAM, XLSM, CHECK))
    for arguments in (["--install"], ["new", "--install"], ["--uninstall"], *folders):
        run = cli("addin", *arguments, "--force")
        assert run.status == 2 and "left alone" in run.err
    assert "Move it away" in unticked(cli("addin", "--check"))[0]
    assert listing(tmp_path) == before


@pytest.mark.parametrize(("option", "call"), [("--install", "replace"), ("--uninstall", "unlink")])
def test_an_add_in_that_excel_holds_open_stays_whole(option, call, cli, xlstart, monkeypatch):
    real = getattr(os, call)

    def refuse(*paths, **options):
        if Path(paths[-1]).name == XLAM:
            raise PermissionError(13, "Access is denied")
        real(*paths, **options)

    cli("addin", "--install")
    before = listing(xlstart)
    monkeypatch.setattr(os, call, refuse)
    run = cli("addin", option)
    assert run.status == 2 and "Access is denied" in run.err and "Excel" in run.err
    assert listing(xlstart) == before


@pytest.mark.parametrize("arguments", ["--install", "--uninstall", "out --install"])
def test_off_windows_nothing_is_installed(arguments, cli, xlstart, monkeypatch):
    monkeypatch.setattr(host, "is_windows", lambda: False)
    run = cli("addin", *arguments.split())
    assert run.status == 2 and "not Windows" in run.err and "xlwings Lite" in run.err
    assert not xlstart.exists() and not Path("out").exists()
    assert cli("addin", "--check").status == 1


def test_a_folder_needs_no_appdata_but_installing_does(cli, xlstart, monkeypatch):
    monkeypatch.delenv("APPDATA")
    run = cli("addin", "--install")
    assert run.status == 2 and "APPDATA is not set" in run.err
    assert cli("addin", "out").status == 0


def test_our_own_files_in_a_folder_are_replaced_only_by_force(cli, folder, tmp_path, xlstart):
    shutil.copytree(folder, tmp_path / "out")
    run = cli("addin", "out")
    assert run.status == 2 and "--force" in run.err
    assert cli("addin", "out", "--force", "--install").status == 0
    assert modules(tmp_path / "out" / XLAM) == modules(xlstart / XLAM)
    assert (tmp_path / "out" / XLAM).read_bytes() != (folder / XLAM).read_bytes()


def test_the_check_follows_the_manual_route_too(cli, xlstart, tmp_path):
    run = cli("addin", ".", "--check")
    assert run.status == 1 and "[ ] xl_conformal.xlsm exists" in run.out
    assert "xlwings addin install" in cli("addin", ".").out
    xlstart.mkdir(parents=True)
    (xlstart / "xlwings.xlam").touch()
    run = cli("addin", ".", "--check")
    assert run.status == 1 and "[x] The xlwings add-in" in run.out
    assert "[ ] The functions are imported" in run.out
    with ExcelFile(tmp_path / XLSM) as book:
        book.vba_project().add_module("xlwings_udfs", "")
        book.save()
    assert cli("addin", ".", "--check").status == 0
