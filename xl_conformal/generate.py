"""Regenerate the ready-made workbooks and the function reference, from the project's root."""

from pathlib import Path

from .sheet import reference
from .templates import create, self_check
from .templates.create import Request


def generated() -> dict[str, bytes]:
    books = {name: make(Request()) for name, make in create.TEMPLATES.items()}
    books["lambdas"] = create.split_workbook(Request(with_lambdas=True))
    files = {f"workbook_templates/{name}.xlsx": made.data for name, made in books.items()}
    files["workbook_templates/self_check.xlsx"] = self_check.for_lite(
        create.self_check_workbook().data
    )
    return files | {"docs/functions.md": reference.markdown().encode()}


if __name__ == "__main__":
    for name, data in generated().items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_bytes(data)
        print(name)
