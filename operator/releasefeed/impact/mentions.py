"""Subjects that are a name, and may stand anywhere in an object: annotations, labels, metrics, conditions."""

import re
from collections.abc import Iterator
from typing import Any

from releasefeed.api.model import Json
from releasefeed.api.subjects import Affects, Subject, SubjectType
from releasefeed.components.arguments import as_text
from releasefeed.impact.examined import ExaminedObject
from releasefeed.impact.tally import Answer, Question
from releasefeed.manifests.paths import ITEMS, FieldPath, write_path
from releasefeed.schemas.match import Match

PROMETHEUS_RULE = ("monitoring.coreos.com", "PrometheusRule")
GRAFANA_DASHBOARD = ("grafana.integreatly.org", "GrafanaDashboard")
# Dashboards are also kept in ConfigMaps, and both they and rules in files that are no objects.
_MONITORING_KINDS = {
    PROMETHEUS_RULE[1],
    GRAFANA_DASHBOARD[1],
    "ServiceMonitor",
    "PodMonitor",
    "ConfigMap",
    "",
}
_HOLDS_KEYS = re.compile("annotation|label|selector|pairs", re.IGNORECASE)
# What only repeats the object, describes a schema, or is not to be read.
_PASSED_OVER = {"managedFields", "kubectl.kubernetes.io/last-applied-configuration", "openAPIV3Schema"}


class KeyMatcher:
    """An annotation or a label: in the object's metadata, a template's, a selector or a patch."""

    def __init__(self, question: Question, subject: Subject) -> None:
        self.question, self.subject = question, subject
        name = subject.name.rstrip("*")
        # What any spelling holds: a JSON patch writes the slash as ~1.
        self.word = max(name.split("/"), key=len)
        is_prefix = subject.name.endswith(("*", "/", "-", "."))
        spelled = re.escape(name).replace("/", "(?:/|~1)")
        self._pattern = re.compile(rf"(?<![\w.-]){spelled}" + ("" if is_prefix else r"(?![\w-]|\.\w)"))
        # A plain word, such as `paused`, is a key only where keys are kept.
        self._is_qualified = "/" in name or "." in name
        self._section = "labels" if subject.type is SubjectType.LABEL else "annotations"

    def answers(self, examined: ExaminedObject, text: str) -> Iterator[Answer]:
        """`text` is the object as JSON."""
        kind = self.subject.kind
        # An object of any kind may set the key on others, in a template or a patch, but not in its metadata.
        is_other = kind is not None and examined.kind != kind
        if is_other and self.question.affects is Affects.UNSET:
            return
        found = list(self._uses(examined)) if self.word in text else []
        if is_other:
            found = [(path, match) for path, match in found if path[:1] != ("metadata",)]
        own = f"metadata.{self._section}"
        if self.question.affects is not Affects.UNSET or self.subject.value is not None:
            yield from (Answer(self.question, match, write_path(path)) for path, match in found if match)
        if self.question.affects is not Affects.SET and examined.kind == self.subject.kind:
            if not any(write_path(path[:2]) == own for path, _ in found):
                yield Answer(self.question, field=own)
        elif placeholders := examined.placeholders:
            metadata = examined.value.get("metadata")
            if isinstance(metadata, dict) and placeholders.hide(metadata.get(self._section), self.word):
                yield Answer(self.question, Match.UNSURE, own)

    def _uses(self, examined: ExaminedObject) -> Iterator[tuple[FieldPath, Match]]:
        for path, value in _parts(_readable(examined), ()):
            keeps_keys = self._is_qualified or any(_HOLDS_KEYS.search(str(step)) for step in path[-3:])
            if keeps_keys and isinstance(value, str) and self._pattern.search(value):
                yield path, Match.HIT
            for key in value if keeps_keys and isinstance(value, dict) else ():
                if self._pattern.search(key):
                    yield (*path, key), self._has_value(examined, value[key])

    def _has_value(self, examined: ExaminedObject, value: Any) -> Match:
        if self.subject.value is None or as_text(value).casefold() == self.subject.value.casefold():
            return Match.HIT
        return Match.UNSURE if examined.placeholders and examined.placeholders.is_one(value) else Match.SAFE


class MonitoringMatcher:
    """A metric or a condition, in alerting rules and dashboards."""

    def __init__(self, question: Question, subject: Subject) -> None:
        self.question, self.word = question, subject.name.rstrip("*")
        if subject.type is SubjectType.CONDITION:
            # Only as the value of a label in a query, since conditions have names such as Ready.
            pattern = rf"""[=~] ?\\?["'](?:[\w(]*\|)*\(?{re.escape(self.word)}(?!\w)"""
        else:
            ending = "" if subject.name.endswith(("*", "_")) else r"(?:_bucket|_sum|_count|_total)?(?!\w)"
            pattern = rf"(?<!\w){re.escape(self.word)}{ending}"
        self._pattern = re.compile(pattern)

    def answers(self, examined: ExaminedObject, text: str) -> Iterator[Answer]:
        if examined.kind in _MONITORING_KINDS and self.word in text:
            for path, value in _parts(examined.value, ()):
                if isinstance(value, str) and self._pattern.search(value):
                    yield Answer(self.question, field=write_path(path))


def _readable(examined: ExaminedObject) -> Json:
    return {"metadata": examined.value.get("metadata")} if examined.kind == "Secret" else examined.value


def _parts(value: Any, path: FieldPath) -> Iterator[tuple[FieldPath, Any]]:
    yield path, value
    if isinstance(value, dict):
        for key, item in value.items():
            if key not in _PASSED_OVER:
                yield from _parts(item, (*path, key))
    elif isinstance(value, list):
        for item in value:
            yield from _parts(item, (*path, ITEMS))
