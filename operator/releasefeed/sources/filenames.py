"""Which files are notes or guides, and which release a file's name says that it is about.

One rule serves repositories, ConfigMaps, URLs and local folders. A file is passed over only where its name
shows that it holds no notes. Any other that cannot be read is handed on as such, so that a plan can say so.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from posixpath import basename, dirname, splitext

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.limits import MIB, NOTES_BYTES
from releasefeed.api.suffixes import MANIFEST_SUFFIXES, NOTES_SUFFIXES
from releasefeed.api.text import decode
from releasefeed.api.versions import Version, version_in_file_name, version_of, version_within
from releasefeed.sources.source import Document, DocumentType

METADATA = "metadata.yaml"

_HISTORY = re.compile(r"change[-_ ]?log|^(?:changes|history|news|releases)\b", re.I)
_GUIDE = re.compile(r"[0-9x][-_ ]?to[-_ ]?v?[0-9]|upgrad|migrat|breaking", re.I)
_NOTES = re.compile(r"notes|changes|known[-_ ]?issues|deprecat|what.?s[-_ ]?new|hotfix|errata", re.I)
_INDEX = re.compile(r"(?:readme|_?index)(?:[._-][a-z_-]{2,7})?", re.I)
_NEVER_NOTES = re.compile(
    r"licen[cs]e.*|notice|contributing|owners.*|authors|maintainers|security|releasing|code[-_]of[-_]conduct"
    r"|[_-]?template.*|.*templates?|v?x\.y(?:\.z)?|(?:.*[-_.])?(?:unreleased|next|upcoming)",
    re.I,
)
_ALIAS = re.compile(r"latest|current|stable", re.I)
_SUFFIX = re.compile(r"\.(?!(?:alpha|beta|rc|dev|pre)[0-9]*$|x$)([a-z][a-z0-9]*~?)$", re.I)
_PROSE_SUFFIX = re.compile(r"pdf|docx?|odt|rtf|org|textile|(?:media)?wiki|asciidoc|mkd|mdown|text|tex", re.I)
_NO_PROSE_SUFFIX = re.compile(
    r"png|jpe?g|gif|svg|webp|ico|mp4|css|[jt]s|go|py|rb|rs|sh|ps1|sql|sig|asc|pem|sha[0-9]*|sum"
    r"|bak|orig|swp|tmp|identifier|tm?pl|gotmpl|j2|.*~",
    re.I,
)
_NUMBERS = r"[vV]?[0-9]{1,9}(?:\.[0-9]{1,9}){1,2}"
_TWO_VERSIONS = re.compile(
    rf"(?<![0-9.])(?P<first>{_NUMBERS})(?:\.x)?(?P<link>[-_ ]*(?:to|and|[&+,→\u2013]|\.\.\.?)[-_ ]*|[-_ ]+)"
    rf"(?P<last>{_NUMBERS}(?:-(?:alpha|beta|rc)\.?[0-9]*)?)(?![0-9])"
)
_FROM_VERSION = re.compile(rf"from[-_ ]({_NUMBERS})", re.I)
_MAJOR = re.compile(r"(?<![0-9a-z.])(?:v([0-9]{1,9})(?:\.x)?|([0-9]{1,9})\.x)(?:\.[a-z]+)?$", re.I)
_HEADING_START = r"(?:^#.{0,60}?|<h[1-6].{0,200}?|^\W{0,4}(?:\w{1,20} )?v?)"
_KUBERNETES_OBJECT = re.compile(r"\bapiVersion\"?\s*:")


def is_hidden(path: str) -> bool:
    return any(part.startswith(".") for part in path.split("/"))


def is_manifest(path: str) -> bool:
    return path.lower().endswith(MANIFEST_SUFFIXES)


def suggests_notes(path: str) -> bool:
    name = basename(path)
    return any(words.search(name) for words in (_HISTORY, _GUIDE, _NOTES))


def suggests_a_guide(path: str) -> bool:
    return bool(_GUIDE.search(basename(path)))


def as_text(data: bytes, name: str, charset: str = "") -> str:
    if len(data) > NOTES_BYTES:
        raise FeedError(
            Reason.TOO_LARGE, f"{name} is larger than the limit of {NOTES_BYTES // MIB} MiB; split it"
        )
    return decode(data, name, charset)


def named(document: Document) -> list[Document]:
    """`document` with what its path says of it. One that is named for two releases is given for each."""
    name = basename(document.path)
    version, likely = _version(document.path), version_within(name)
    is_history, is_guide = bool(_HISTORY.search(name)), bool(_GUIDE.search(document.path))
    if (both := _two_versions(name)) and not is_history:
        first, last, joins = both
        if not joins:
            return [replace(document, type=DocumentType.GUIDE, tag=last.text, since=first.text)]
        document = replace(document, type=DocumentType.GUIDE) if is_guide else document
        return [replace(document, tag=first.text), replace(document, tag=last.text)]
    if is_guide and (version or not is_history):
        document = replace(document, type=DocumentType.GUIDE)
        if (since := _FROM_VERSION.search(name)) and version_of(since[1]) == (version or likely):
            return [replace(document, since=since[1])]
        version = version or likely
        if version is None and (major := _MAJOR.search(name)):
            likely = version_of(f"v{major[1] or major[2]}.0")
    elif version and (both or _holds_a_series(name, version, document.read)):
        version, likely = None, version
    return [replace(document, tag=_text(version), likely_tag=_text(likely))]


def notes_among(files: Iterable[Document], *, any_suffix: bool = False) -> list[Document]:
    """A README and its like count as notes only in a folder that has nothing else."""
    documents: list[Document] = []
    last_resort: list[Document] = []
    for file in _named_for_folders(list(files)):
        stem, is_text = splitext(basename(file.path))[0], _is_text(file.path, any_suffix)
        if (_NEVER_NOTES.fullmatch(stem) or _INDEX.fullmatch(stem)) and _version(file.path) is None:
            last_resort += named(file) if is_text else []
            documents += (
                [replace(file, type=DocumentType.INDEX)] if is_text and _INDEX.fullmatch(stem) else []
            )
        elif file.is_broken_link and _ALIAS.fullmatch(stem):
            continue
        elif is_text:
            documents += named(file)
        elif _may_hold_notes(file):
            version = version_of_any_file(file.path)
            documents.append(replace(file, type=DocumentType.UNKNOWN, tag=_text(version)))
    if any(each.type in (DocumentType.NOTES, DocumentType.GUIDE) for each in documents):
        return documents
    return [*last_resort, *(each for each in documents if each.type is DocumentType.UNKNOWN)]


def guides_among(files: Iterable[Document], place: str) -> list[Document]:
    guides = [
        replace(each, type=DocumentType.GUIDE, tag=each.tag or each.likely_tag)
        if each.type is DocumentType.NOTES
        else each
        for each in notes_among(files)
        if each.type is not DocumentType.INDEX
    ]
    if not guides:
        raise FeedError(Reason.NOT_FOUND, f"{place} holds no guide, such as v1.2.0.md; check guides")
    return guides


def _named_for_folders(files: list[Document]) -> Iterator[Document]:
    """upgrading/index.md is the page upgrading.md, unless it only leads to other pages in that folder."""
    pages = (file.path for file in files if "/" in file.path and _is_text(file.path, False))
    crowded = Counter(str(parent) for page in pages for parent in PurePosixPath(page).parents)
    for file in files:
        folder, (stem, suffix) = dirname(file.path), splitext(basename(file.path))
        is_page = _INDEX.fullmatch(stem) and crowded[folder] == 1 and _is_notes_name(basename(folder))
        yield replace(file, path=folder + suffix) if is_page else file


def _text(version: Version | None) -> str | None:
    return version.text if version else None


def _suffix(name: str) -> str:
    return match[1] if (match := _SUFFIX.search(name)) else ""


def _is_text(path: str, any_suffix: bool) -> bool:
    name = basename(path)
    if name.lower().endswith(NOTES_SUFFIXES) or (any_suffix and not is_manifest(name)):
        return True
    return not _suffix(name) and _is_notes_name(name)


def _is_notes_name(name: str) -> bool:
    return bool(suggests_notes(name) or version_in_file_name(name))


def _may_hold_notes(file: Document) -> bool:
    name = basename(file.path)
    suffix = _suffix(name)
    if _NO_PROSE_SUFFIX.fullmatch(suffix):
        return False
    if _PROSE_SUFFIX.fullmatch(suffix) or (file.is_broken_link and not suffix):  # which may be a folder
        return True
    if not (suggests_notes(name) or version_of_any_file(name)):
        return False
    return not (is_manifest(name) and _KUBERNETES_OBJECT.search(_start_of(file.read)))


def _version(path: str) -> Version | None:
    name = basename(path)
    version = version_in_file_name(name)
    if version is None and not _HISTORY.search(name):
        return version_in_file_name(basename(dirname(path)))  # v1.2.0/index.md
    return version


def version_of_any_file(path: str) -> Version | None:
    """Of a file of any type, such as v1.2.0.md.gz. None if it is named for a span of releases."""
    while suffix := _suffix(path):
        path = path.removesuffix(f".{suffix}")
    name = basename(path)
    return (
        None if _two_versions(name) or _FROM_VERSION.search(name) else _version(path) or version_within(name)
    )


def _two_versions(name: str) -> tuple[Version, Version, bool] | None:
    """The last is true where they are listed, as in `v1.1-and-v1.2`, and not the ends of an upgrade."""
    match = _TWO_VERSIONS.search(name)
    if match is None:
        return None
    first, last = version_of(match["first"]), version_of(match["last"])
    is_upgrade = first < last and last.numbers[0] - first.numbers[0] < 10  # and no date or build number
    return (first, last, match["link"].strip("-_ ") in ("and", "&", "+", ",")) if is_upgrade else None


def _holds_a_series(name: str, version: Version, read: Callable[[], str]) -> bool:
    """CHANGELOG-1.2.md has 1.2.0, 1.2.1 and so on under headings. Of v1.2.md only its text can tell."""
    if len(version.numbers) > 2 or version.prerelease:
        return False
    major, minor = version.series
    heading = rf"{_HEADING_START}(?<![0-9.]){major}\.{minor}\.[0-9]"
    return bool(_HISTORY.search(name) or re.search(heading, _start_of(read), re.MULTILINE))


def _start_of(read: Callable[[], str]) -> str:
    try:
        return read()[:MIB]
    except FeedError as error:
        if error.transient:
            raise
        return ""  # Whoever reads it in full reports why not.
