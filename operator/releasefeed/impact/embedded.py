"""Objects and patches inside other objects, as values or as text."""

from dataclasses import dataclass, field
from typing import Any

from releasefeed.api.errors import FeedError
from releasefeed.api.model import Json
from releasefeed.api.unvalidated import mapping
from releasefeed.impact.examination import CRD_KIND, Examination
from releasefeed.impact.examined import ExaminedObject
from releasefeed.impact.tally import Answer, leave_unproved
from releasefeed.manifests.files import KIND_STATEMENT
from releasefeed.manifests.paths import ITEMS, FieldPath, write_path
from releasefeed.manifests.placeholders import IN_MANIFESTS
from releasefeed.manifests.yamlio import load_documents

# An annotation may repeat the object, and a status only reports on others.
OWN_FIELDS = ("metadata", "status")
_DEEPEST_TEXT = 3


@dataclass
class Contents:
    holder: ExaminedObject
    # About the objects inside, with paths from the holder's root.
    answers: list[Answer] = field(default_factory=list)
    # Entries of `patches` in Kustomize's form.
    patches: list[Json] = field(default_factory=list)


class EmbeddedObjects:
    def __init__(self, examination: Examination) -> None:
        self._examination = examination
        self.kinds = {kind for _, kind in examination.kinds}
        self._spellings: dict[str, list[str]] = {}
        for kind in self.kinds:
            self._spellings.setdefault(kind.lower(), []).append(kind)
        self._whole_groups = {each.group for each in examination.versions}
        self._groups = {group for group, _ in examination.kinds} | self._whole_groups

    def contents_of(self, holder: ExaminedObject) -> Contents:
        contents = Contents(holder)
        if holder.kind != CRD_KIND:
            self._search_fields(contents, holder.value, (), 0)
        return contents

    def may_become_one(self, value: Any) -> bool:
        """Whether it is only a missing, mistyped or unrendered apiVersion or kind that sets `value` apart."""
        if not isinstance(value, dict):
            return IN_MANIFESTS.is_one(value)
        api_version, kind = str(value.get("apiVersion") or ""), str(value.get("kind") or "")
        if not api_version and not kind:
            return IN_MANIFESTS.held_in(value, deep=False)
        if kind in self.kinds:
            return not api_version or api_version in self._groups or IN_MANIFESTS.is_one(api_version)
        if kind and not self.may_be_mistyped(kind):
            return False
        return IN_MANIFESTS.is_one(api_version) or api_version.partition("/")[0] in self._groups

    def may_be_mistyped(self, kind: str) -> bool:
        is_a_name = kind.isascii() and kind.isalnum()
        return not is_a_name or any(each != kind for each in self._spellings.get(kind.lower(), ()))

    def _search_fields(self, contents: Contents, value: Json, path: FieldPath, texts: int) -> None:
        for key, item in value.items():
            may_hold_one = "kind" in item if isinstance(item, str) else isinstance(item, (dict, list))
            if may_hold_one and key not in OWN_FIELDS:
                self._search(contents, item, (*path, key), texts)

    def _search(self, contents: Contents, value: Any, path: FieldPath, texts: int) -> None:
        """`texts` is how many levels of text were parsed on the way here."""
        if isinstance(value, dict):
            if ("patch" in value or "target" in value) and _is_patch(value):
                contents.patches.append(value)
                return
            # A mere reference has a name, and neither of these.
            if "kind" in value and ("spec" in value or "metadata" in value):
                self._judge(contents, value, path)
            self._search_fields(contents, value, path, texts)
        elif isinstance(value, list):
            for item in value:
                self._search(contents, item, (*path, ITEMS), texts)
        elif isinstance(value, str) and "kind" in value:
            self._search_text(contents, value, path, texts)

    def _search_text(self, contents: Contents, text: str, path: FieldPath, texts: int) -> None:
        named = self.kinds.intersection(KIND_STATEMENT.findall(text))
        if not named and not any(f"{group}/" in text for group in self._whole_groups):
            return
        documents = _parsed(text) if contents.holder.kind != "Secret" and texts < _DEEPEST_TEXT else []
        if not documents or not all(isinstance(each, dict | list) for each in documents):
            self._leave_unproved(contents, named)
        for document in documents:
            if isinstance(document, dict | list):
                self._search(contents, document, path, texts + 1)

    def _judge(self, contents: Contents, value: Json, path: FieldPath) -> None:
        group, _, version = str(value.get("apiVersion")).rpartition("/")
        kind = str(value["kind"])
        if self.may_become_one(value):
            self._leave_unproved(contents, {kind} & self.kinds or self.kinds)
        elif (group, kind) in self._examination.kinds or group in self._whole_groups:
            examined = ExaminedObject(value, group, version, kind, contents.holder.ref)
            for answer in self._examination.answers(examined):
                contents.answers.append(
                    answer._replace(field=f"{write_path(path)}.{answer.field}".rstrip("."))
                )

    def _leave_unproved(self, contents: Contents, kinds: set[str]) -> None:
        tallies = {each.question.tally for each in self._examination.versions}
        tallies.update(*(asked.tallies for of, asked in self._examination.kinds.items() if of[1] in kinds))
        leave_unproved(tallies, f"{contents.holder.ref.described} embeds an object that cannot be judged")


def _is_patch(entry: Json) -> bool:
    text, target = entry.get("patch"), mapping(entry.get("target"))
    if isinstance(text, str):
        return bool(target or KIND_STATEMENT.search(text))
    return "kind" in target and ("path" in entry or "patch" in entry)


def _parsed(text: str) -> list[Any]:
    try:
        return load_documents(text, "")
    except FeedError:
        return []
