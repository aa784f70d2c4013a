"""A workbook's XML, read and written through lxml."""

from collections.abc import Sequence

from lxml import etree

from ..checks.errors import InputError
from .addresses import Area, column_letters

Element = etree._Element


def parsed(xml: bytes) -> Element:
    parser = etree.XMLParser(
        resolve_entities=False, remove_comments=True, remove_pis=True, huge_tree=True
    )
    try:
        return etree.fromstring(xml, parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"It is damaged ({error.msg}). Open it in Excel and save it.") from None


def serialised(root: Element) -> bytes:
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True)


def local_name(element: Element) -> str:
    return etree.QName(element).localname


def is_on(element: Element | None, attribute: str) -> bool:
    return element is not None and element.get(attribute) in ("1", "true")


def append(parent: Element, name: str, /, **attributes: str) -> Element:
    """A new last child, in its parent's namespace."""
    return etree.SubElement(parent, etree.QName(etree.QName(parent).namespace, name), attributes)


def insert(parent: Element, element: Element, order: Sequence[str]) -> Element:
    """Excel refuses children that are out of `order`."""
    earlier = order[: order.index(local_name(element)) + 1]
    before = [child for child in parent if child is not element and local_name(child) in earlier]
    if before:
        before[-1].addnext(element)
    else:
        parent.insert(0, element)
    return element


def child(parent: Element, name: str, order: Sequence[str], **attributes: str) -> Element:
    """The child of that name, made with `attributes` if there is none."""
    found = parent.find(f"{{*}}{name}")
    return insert(parent, append(parent, name, **attributes), order) if found is None else found


def remove(element: Element) -> None:
    parent = element.getparent()
    assert parent is not None
    parent.remove(element)


def link_id(element: Element) -> str:
    """The id of the link to another part that the element holds, or ""."""
    return next((value for key, value in element.items() if key.endswith("}id")), "")


def plain_sheet(xml: bytes) -> bytes:
    """The worksheet as Excel would spell it: no tag prefix, and every cell's address first."""
    old = parsed(xml)
    namespace = etree.QName(old).namespace or ""
    prefixes = {prefix: uri for prefix, uri in old.nsmap.items() if uri != namespace}
    sheet = etree.Element(old.tag, dict(old.attrib), {**prefixes, None: namespace})
    sheet.extend(old)
    row_number = 0
    for row in sheet.iterfind("{*}sheetData/{*}row"):
        row_number, column = int(row.get("r") or row_number + 1), 0
        row.set("r", str(row_number))
        for cell in row.iterfind("{*}c"):
            column = Area.of("", cell.attrib["r"]).left if cell.get("r") else column + 1
            others = {name: value for name, value in cell.items() if name != "r"}
            cell.attrib.clear()
            cell.attrib.update({"r": f"{column_letters(column)}{row_number}", **others})
    return serialised(sheet)
