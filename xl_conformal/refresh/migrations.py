from ..xlsx.package import Package


def migrate(book: Package) -> list[str]:
    return []
