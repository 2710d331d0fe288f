"""Files that operating systems and Word leave in a folder of CVs."""

_NAMES = {"thumbs.db", "desktop.ini", "__macosx", "icon\r"}


def is_clutter(path: str) -> bool:
    """`path` is relative to the folder. Word's lock files start with ~$."""
    parts = path.lower().replace("\\", "/").split("/")
    return parts[-1].endswith("zone.identifier") or any(
        part in _NAMES or (part.startswith((".", "~$")) and part.strip(".")) for part in parts
    )
