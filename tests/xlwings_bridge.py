"""Run xlwings' Windows code for worksheet functions on any system, with COM and Excel faked.

The decorators, converters, call path and VBA generator are xlwings' own. What COM hands over for a
cell is modelled on xlwings' source. `start` changes its process for good: use `bridge_process`.
"""

import ctypes
import datetime
import importlib
import importlib.abc
import importlib.util
import io
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from types import SimpleNamespace as Fake
from unittest import mock

MODULE = "xl_conformal.udfs"
LEFT_OUT = -2147352572
ERROR_CODES = {
    "#N/A": -2146826246,
    "#DIV/0!": -2146826281,
    "#SPILL!": -2146826243,
    "#CALC!": -2146826238,
}


class Cells:
    """A Range, as far as xlwings looks at one."""

    Row, Column = 1, 1
    Worksheet = Fake(Parent=Fake(Application=Fake(Hwnd=0)))
    _type = Fake(GetTypeAttr=lambda: Fake(iid="{00020846-0000-0000-C000-000000000046}"))
    _oleobj_ = Fake(GetTypeInfo=lambda: Cells._type)

    def __init__(self, rows):
        self.rows = tuple(map(tuple, rows))

    Rows = property(lambda self: Fake(Count=len(self.rows)))
    Columns = property(lambda self: Fake(Count=len(self.rows[0])))
    Count = property(lambda self: len(self.rows) * len(self.rows[0]))
    Value = property(lambda self: self.rows if self.Count > 1 else self.rows[0][0])


class _Pywin32(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def find_spec(self, name, path=None, target=None):
        if name.startswith(("win32", "pythoncom", "pywintypes")):
            return importlib.util.spec_from_loader(name, self, is_package=True)

    def create_module(self, spec):
        return mock.MagicMock(__file__=spec.name, __path__=[])

    def exec_module(self, module):
        pass


def start():
    import xlwings

    sys.meta_path.insert(0, _Pywin32())
    client, types = map(importlib.import_module, ("win32com.client", "pywintypes"))
    client.CDispatch = client.DispatchBaseClass = client.CoClassBaseClass = type("Com", (), {})
    types.configure_mock(
        IID=str, com_error=OSError, TimeType=type("ComTime", (datetime.datetime,), {})
    )
    importlib.import_module("win32com.server.util").unwrap.side_effect = ValueError
    importlib.import_module("win32process").GetWindowThreadProcessId = lambda window: (0, 0)
    for library in ("oledll", "windll"):
        setattr(ctypes, library, mock.MagicMock())
    with mock.patch("ctypes.PyDLL"):
        windows, udfs, server = (
            importlib.import_module(f"xlwings.{name}")
            for name in ("_xlwindows", "udfs", "com_server")
        )
    xlwings.engines.add(xlwings.Engine(impl=windows.engine))
    xlwings.func, xlwings.arg = udfs.xlfunc, udfs.xlarg
    start.server = server.XLPython()


def call(name, *arguments, module=MODULE):
    """As the VBA wrapper calls: every argument is passed, with a marker for those left out."""
    declared = getattr(importlib.import_module(module), name).__xlfunc__["args"]
    padded = (*arguments, *[LEFT_OUT] * (len(declared) - len(arguments)))
    result = start.server.CallUDF(module, name, padded, None, Cells([[None]]))
    if not isinstance(result, list | tuple):
        return result
    rows = list(map(list, result)) if isinstance(result[0], list | tuple) else [list(result)]
    return rows[0][0] if len(rows) == len(rows[0]) == 1 else rows


def wrappers():
    """The VBA that Import Functions would write, and what it would tell the Function Wizard."""
    from xlwings import udfs

    module, vba = importlib.import_module(MODULE), io.StringIO()
    udfs.generate_vba_wrapper(MODULE, module, vba, Fake(Name="book.xlsm"))
    declared = {name: getattr(module, name).__xlfunc__ for name in module.__all__}
    return vba.getvalue(), {
        name: (d["ret"]["doc"], {a["name"]: a["doc"] for a in d["args"]})
        for name, d in declared.items()
    }


def bridge_process():
    return ProcessPoolExecutor(1, get_context("spawn"), initializer=start)
