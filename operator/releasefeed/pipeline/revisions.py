"""Fingerprints of the code, so that what an older build stored is worked out again by a newer one."""

import hashlib
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent


@cache
def build_of(*packages: str) -> str:
    files = sorted(file for package in packages for file in (_PACKAGE / package).rglob("*"))
    sources = [file.read_bytes() for file in files if file.is_file() and file.suffix != ".pyc"]
    return hashlib.sha256(b"".join(sources)).hexdigest()
