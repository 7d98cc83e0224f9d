"""Objects inside other objects, as values or as text. Their hits are reported on the holder."""

from typing import Any

from releasefeed.api.errors import FeedError
from releasefeed.api.model import Json
from releasefeed.impact.examination import CRD_KIND, Examination
from releasefeed.impact.examined import ExaminedObject, ObjectRef
from releasefeed.impact.tally import Tally, leave_unproved
from releasefeed.manifests.files import KIND_STATEMENT
from releasefeed.manifests.paths import ITEMS, FieldPath, write_path
from releasefeed.manifests.placeholders import IN_MANIFESTS
from releasefeed.manifests.yamlio import load_documents

# An annotation may repeat the object, and a status only reports on others.
_OWN_FIELDS = ("metadata", "status")
_DEEPEST_TEXT = 3


class EmbeddedObjects:
    def __init__(self, examination: Examination) -> None:
        self._examination = examination
        self.kinds = {kind for _, kind in examination.kinds}
        self._whole_groups = {each.group for each in examination.versions}
        self._groups = {group for group, _ in examination.kinds} | self._whole_groups

    def judge(self, holder: ExaminedObject) -> list[Json]:
        """Gives back the patches in Kustomize's form that it meets on the way."""
        patches: list[Json] = []
        if holder.kind != CRD_KIND and self._groups:
            self._search_fields(holder, holder.value, (), patches, 0)
        return patches

    def may_become_one(self, value: Any) -> bool:
        """Whether it is only a missing or unrendered apiVersion or kind that sets `value` apart."""
        if not isinstance(value, dict):
            return IN_MANIFESTS.is_one(value)
        api_version, kind = str(value.get("apiVersion") or ""), str(value.get("kind") or "")
        if not api_version and not kind:
            return IN_MANIFESTS.held_in(value, deep=False)
        if kind in self.kinds:
            return not api_version or api_version in self._groups or IN_MANIFESTS.is_one(api_version)
        if kind and not IN_MANIFESTS.is_one(kind):
            return False
        return IN_MANIFESTS.is_one(api_version) or api_version.partition("/")[0] in self._groups

    def _search_fields(
        self, holder: ExaminedObject, value: Json, path: FieldPath, patches: list[Json], texts: int
    ) -> None:
        for key, item in value.items():
            is_worth_it = "kind" in item if isinstance(item, str) else isinstance(item, dict | list)
            if is_worth_it and key not in _OWN_FIELDS:
                self._search(holder, item, (*path, key), patches, texts)

    def _search(
        self, holder: ExaminedObject, value: Any, path: FieldPath, patches: list[Json], texts: int
    ) -> None:
        """`texts` is how many levels of text were parsed on the way here."""
        if isinstance(value, dict):
            if isinstance(value.get("patch"), str) or (
                isinstance(value.get("target"), dict) and "path" in value
            ):
                patches.append(value)
                return
            # A mere reference has a name, and neither of these.
            if "kind" in value and ("spec" in value or "metadata" in value):
                self._judge_object(holder, value, path)
            self._search_fields(holder, value, path, patches, texts)
        elif isinstance(value, list):
            for item in value:
                self._search(holder, item, (*path, ITEMS), patches, texts)
        elif isinstance(value, str) and "kind" in value:
            named = self.kinds.intersection(KIND_STATEMENT.findall(value))
            if not named and not any(f"{group}/" in value for group in self._whole_groups):
                return
            documents = _parsed(value) if holder.kind != "Secret" and texts < _DEEPEST_TEXT else []
            if documents and all(isinstance(each, dict | list) for each in documents):
                for document in documents:
                    self._search(holder, document, path, patches, texts + 1)
            else:
                self._leave_unproved(holder.ref, named)

    def _judge_object(self, holder: ExaminedObject, value: Json, path: FieldPath) -> None:
        group, _, version = str(value.get("apiVersion")).rpartition("/")
        kind = str(value["kind"])
        if self.may_become_one(value):
            self._leave_unproved(holder.ref, {kind} & self.kinds)
        elif (group, kind) in self._examination.kinds or group in self._whole_groups:
            answers = self._examination.answers(ExaminedObject(value, group, version, kind, holder.ref))
            inside = (each._replace(field=f"{write_path(path)}.{each.field}".rstrip(".")) for each in answers)
            self._examination.record(holder.ref, inside)

    def _leave_unproved(self, holder: ObjectRef, kinds: set[str]) -> None:
        examination = self._examination
        tallies: set[Tally] = {each.question.tally for each in examination.versions}
        tallies.update(
            *(asked.tallies for (_, kind), asked in examination.kinds.items() if kind in kinds or not kinds)
        )
        leave_unproved(tallies, f"{holder.described} embeds an object that cannot be judged; render it first")


def _parsed(text: str) -> list[Any]:
    try:
        return load_documents(text, "")
    except FeedError:
        return []
