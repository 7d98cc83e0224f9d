"""Examines rendered manifests. It reads on past what is broken, so that the other objects are named."""

import re
import sys
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from releasefeed.api.affected import Affected
from releasefeed.api.errors import FeedError
from releasefeed.api.finding import Finding
from releasefeed.api.text import shorten
from releasefeed.impact.embedded import Traces
from releasefeed.impact.tally import Examination, Hit
from releasefeed.manifests.files import has_manifest_suffix, manifest_files, objects_in, sources_of
from releasefeed.manifests.yamlio import Chunk, Reader

# ytt's templates are comments, so what is left of them is valid YAML.
_YTT = re.compile(r"(?<!\S)#@[ a-z]")


def examine_manifests(path: str, findings: Sequence[Finding], groups: Collection[str]) -> dict[str, Affected]:
    """As `examine_cluster`, for a file, a folder or `-`."""
    examination = Examination(findings)
    if examination.tallies:
        _Manifests(examination, path).examine(groups)
    return examination.result(None)


class _Manifests:
    def __init__(self, examination: Examination, path: str) -> None:
        self._examination = examination
        self._path = path
        self._name = "standard input" if path == "-" else path
        self._traces = Traces(examination.kinds)
        self._seen_groups: set[str] = set()
        self._judged = 0

    def examine(self, groups: Collection[str]) -> None:
        try:
            for file in (
                [Path("-")] if self._path == "-" else manifest_files(Path(self._path), self._is_wanted)
            ):
                self._examine_file(file)
        except FeedError as error:
            self._examination.doubt(str(error))
        if self._seen_groups.isdisjoint({*groups, *(group for group, _ in self._examination.kinds)}):
            self._examination.doubt(f"{self._name} holds no object of the provider's API groups")

    def _is_wanted(self, file: Path) -> bool:
        return has_manifest_suffix(file) or self._traces.in_file(file)

    def _examine_file(self, file: Path) -> None:
        piped, judged = self._path == "-", self._judged
        reader = Reader(self._name if piped else str(file))
        try:
            for source in reader.split_bytes(sys.stdin.buffer) if piped else sources_of(file, reader):
                self._examine_source(reader, source, str(file))
        except FeedError as error:
            self._examination.doubt(str(error))
        if self._judged == judged and file != Path(self._path) and not has_manifest_suffix(file):
            self._examination.doubt(
                f"{file} names a kind that changed; render it, or move it out of the folder"
            )

    def _examine_source(self, reader: Reader, source: Chunk, file: str) -> None:
        judged = self._judged
        try:
            for document in reader.load(source, item_lines=True):
                for subject, line in objects_in(document):
                    if problem := self._examine_object(subject, file, line):
                        self._examination.doubt(f"{reader.name} (line {line}) {problem}; render it first")
            if self._judged > judged:
                if _YTT.search(source.text):
                    self._examination.doubt(f"{reader.name} is a ytt template; render it first")
                # Only here can a key that is repeated further in hide a value that matters.
                reader.load(source, strict=True)
        except FeedError as error:
            self._examination.doubt(str(error))

    def _examine_object(self, subject: Any, file: str, line: int) -> str | None:
        """What keeps it from being judged, if that matters."""
        if self._traces.may_become_one(subject):
            return "does not give its apiVersion and kind"
        if isinstance(subject, dict):
            group, _, version = str(subject.get("apiVersion")).rpartition("/")
            kind = str(subject.get("kind"))
            self._seen_groups.add(group)
            if (group, kind) in self._examination.kinds:
                metadata = subject["metadata"] if isinstance(subject.get("metadata"), dict) else {}
                name = metadata.get("name") or metadata.get("generateName") or ""
                hit = Hit(file, line, kind, str(metadata.get("namespace") or ""), str(name), group)
                self._judge(subject, hit, version)
                return None
            # An annotation may repeat the object, with its references to others.
            subject = {key: value for key, value in subject.items() if key != "metadata"}
        return "embeds or patches an object of a kind that changed" if self._traces.inside(subject) else None

    def _judge(self, subject: dict[str, Any], hit: Hit, version: str) -> None:
        self._judged += 1
        asked = self._examination.kinds[hit.group, hit.kind]
        asked.judge(subject, hit, [version], live=False)
        for finding_id, _, changed in asked.about_version:
            if changed == version:
                self._examination.tallies[finding_id].hits.add(hit)
        elsewhere = [each for each, versions in asked.field_versions.items() if version not in versions]
        reason = f"{hit.kind} is written in {shorten(version, 63)}, and the change is in another version"
        self._examination.doubt(reason, elsewhere)
