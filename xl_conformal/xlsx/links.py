"""Adding and removing a workbook's parts, with their links and content types."""

import posixpath
import re
from itertools import count

from . import markup
from .package import CONTENT_TYPES, Link, Package, links_path

_KINDS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/"


def reachable(book: Package, start: str = "") -> list[Link]:
    """One link to each part that `start` leads to, however indirectly."""
    found: dict[str, Link] = {}
    waiting = [start]
    while waiting:
        for link in book.links(waiting.pop()):
            if link.path not in found and link.path in book.parts:
                found[link.path] = link
                waiting.append(link.path)
    return list(found.values())


def of_kind(book: Package, kind: str) -> list[str]:
    return [link.path for link in reachable(book) if link.kind == kind]


def _content_type(book: Package, path: str) -> str:
    types = {
        entry.get("PartName", entry.get("Extension", "")).lower(): entry.attrib["ContentType"]
        for entry in markup.parsed(book.parts[CONTENT_TYPES])
    }
    return types.get(f"/{path.lower()}") or types[path.lower().rpartition(".")[2]]


def _free_path(book: Package, like: str) -> str:
    """Never that of a part since removed, so that `Package.is_new` holds for it."""
    stem, extension = posixpath.splitext(like)
    taken = {path.lower() for path in book.parts}
    paths = (re.sub(r"\d*$", str(number), stem, count=1) + extension for number in count(1))
    return next(path for path in paths if path.lower() not in taken and book.is_new(path))


def _declare(book: Package, path: str, content_type: str) -> None:
    with book.editing(CONTENT_TYPES) as types:
        markup.append(types, "Override", PartName=f"/{path}", ContentType=content_type)


def copy_part(source: Package, path: str, target: Package) -> str:
    """Copy a part and all that it leads to. Returns its path in `target`."""
    copies = {}
    for old in dict.fromkeys([path, *(link.path for link in reachable(source, path))]):
        copies[old] = _free_path(target, old)
        target.put(copies[old], source.parts[old])
        _declare(target, copies[old], _content_type(source, old))
    for old, new in copies.items():
        if links_path(old) in source.parts:
            root = markup.parsed(source.parts[links_path(old)])
            paths = {
                link.id: copies[link.path] for link in source.links(old) if link.path in copies
            }
            for entry in (entry for entry in root if entry.get("Id") in paths):
                entry.set("Target", _relative(paths[entry.attrib["Id"]], new))
            target.put(links_path(new), markup.serialised(root))
    return copies[path]


def _relative(path: str, part: str) -> str:
    return posixpath.relpath(f"/{path}", "/" + posixpath.dirname(part))


def add_link(book: Package, part: str, kind: str, path: str) -> str:
    """Link `part`, which has links already, to `path`. Returns the new link's id."""
    with book.editing(links_path(part)) as root:
        taken = {entry.get("Id") for entry in root}
        new = next(f"rId{number}" for number in count(1) if f"rId{number}" not in taken)
        markup.append(
            root, "Relationship", Id=new, Type=_KINDS + kind, Target=_relative(path, part)
        )
    return new


def unlink(book: Package, part: str, link_id: str) -> None:
    """Remove a link, and the parts that nothing else leads to."""
    before = {link.path for link in reachable(book)}
    with book.editing(links_path(part)) as root:
        root[:] = [entry for entry in root if entry.get("Id") != link_id]
    lost = before - {link.path for link in reachable(book)}
    lost |= {links_path(path) for path in lost}
    for path in lost:
        book.parts.pop(path, None)
    with book.editing(CONTENT_TYPES) as types:
        types[:] = [entry for entry in types if entry.get("PartName", "")[1:] not in lost]
