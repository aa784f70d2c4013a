"""The add-in's VBA: a wrapper and help for each function, and xlwings' module made to fit."""

import re

from ...checks.errors import InputError
from ...sheet.catalogue import CATEGORY, FUNCTIONS, Function
from .host import MODULE

PROJECT = "xl_conformal"
# Each could be called from a cell of any workbook, to start a program or write a file.
_UNWANTED = ("RunPython", "RunFrozenPython", "ExecuteWindows", "SaveConfigToFile")

# MacroOptions fails until a workbook is on show, and Excel loads add-ins before any.
ON_OPEN = """\
Option Explicit

Private WithEvents Host As Application

Private Sub Workbook_Open()
    Set Host = Application
    DescribeOnce
End Sub

Private Sub Host_WorkbookActivate(ByVal Wb As Workbook)
    DescribeOnce
End Sub

Private Sub DescribeOnce()
    On Error GoTo later
    If ActiveWorkbook Is Nothing Then Exit Sub
    DescribeFunctions
    Set Host = Nothing
later:
    ThisWorkbook.Saved = True
End Sub
"""


def _literal(text: str) -> str:
    """In ASCII, since a VBA project is stored in one code page."""
    quoted = '"' + text.replace('"', '""') + '"'
    return re.sub(r"[^ -~]", lambda other: f'" & ChrW({ord(other[0])}) & "', quoted)


def _wrapper(function: Function) -> str:
    """As Import Functions writes it. xlwings' own generator can only be imported on Windows."""
    name, parameters = function.name, function.signature.parameters
    head = ", ".join("Optional " * (p.default is not p.empty) + p.name for p in parameters.values())
    call = f'"{MODULE}", "{name}", Array({", ".join(parameters)}), ThisWorkbook, Application.Caller'
    return f"""\
Function {name}({head})
    If TypeOf Application.Caller Is Range Then On Error GoTo failed
    {name} = XLPy.CallUDF({call})
    Exit Function
failed:
    {name} = Err.Description
End Function
"""


def wrappers() -> str:
    return "\n".join(["Option Explicit\n", *map(_wrapper, FUNCTIONS.values())])


def _description(function: Function) -> list[str]:
    # A line to an argument, since VBA limits both a line's length and its continuations.
    return [
        f"ReDim hints(0 To {len(function.arguments) - 1})",
        *(f"hints({i}) = {_literal(a.help)}" for i, a in enumerate(function.arguments)),
        f'Describe "{function.name}", {_literal(function.summary)}, hints',
    ]


def wizard_help() -> str:
    lines = (line for function in FUNCTIONS.values() for line in _description(function))
    body = "\n    ".join(lines)
    return f"""\
Option Explicit
Option Private Module

Public Sub DescribeFunctions()
    Dim hints() As Variant
    {body}
End Sub

Private Sub Describe(ByVal title As String, ByVal summary As String, ByVal hints As Variant)
    Application.MacroOptions Macro:="'" & ThisWorkbook.Name & "'!" & title, _
        Description:=summary, Category:={_literal(CATEGORY)}, ArgumentDescriptions:=hints
End Sub
"""


def fitted(xlwings_module: str) -> str:
    """xlwings' own VBA, under our name, and out of reach of the workbooks that it serves.

    As it comes, it takes the program to start from a sheet of whichever workbook is active, and
    starts another Python for each workbook.
    """
    source = xlwings_module.replace("ActiveWorkbook", "ThisWorkbook")
    source = source.replace(" Range(sht.", " sht.Range(sht.")  # No sheet need be active.
    for name in _UNWANTED:
        source = re.sub(rf"(?ms)^(?:Public )?Function {name}\(.*?^End Function\s*", "", source)
    source, renamed = re.subn(r'(Const PROJECT_NAME As String = )"\w+"', rf'\1"{PROJECT}"', source)
    # This keeps xlwings' helpers out of Excel's list of functions.
    source = re.sub(r"\A(?:Attribute .*\n)+", r"\g<0>Option Private Module\n", source)
    code = re.sub(r"""(?m)"[^"\n]*"|'.*""", "", source)
    if renamed != 1 or re.search(rf"\b(?:{'|'.join(_UNWANTED)})\b", code):
        raise InputError(
            "This version of xlwings has VBA that the add-in cannot be built from. Run: pip "
            "install xlwings==0.37.8"
        )
    return source


def xlwings_version(xlwings_module: str) -> str:
    found = re.search(r'XLWINGS_VERSION As String = "([^"]+)"', xlwings_module)
    return found[1] if found else "unknown"
