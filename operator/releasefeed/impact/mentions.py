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
# How notes write the part of a key that the user chooses.
_ANY_NAME = re.compile(r"(?:\*|<[^<>]*>|\$?\{[^{}]*\}|\$\w+)+")
_HOLDS_KEYS = re.compile("annotation|label|selector|pairs", re.IGNORECASE)
# What only repeats the object, describes a schema, or is not to be read.
_PASSED_OVER = {"managedFields", "kubectl.kubernetes.io/last-applied-configuration", "openAPIV3Schema"}


class KeyMatcher:
    """An annotation or a label: in the object's metadata, a template's, a selector or a patch."""

    def __init__(self, question: Question, subject: Subject) -> None:
        self.question, self.subject = question, subject
        name = subject.name + "*" if subject.name.endswith(("/", "-", ".")) else subject.name
        parts = _ANY_NAME.split(name)
        # A JSON patch writes the slash as ~1.
        self.words = (word := max(parts, key=len)), word.replace("/", "~1")
        spelled = r"[\w.-]{0,253}".join(re.escape(part).replace("/", "(?:/|~1)") for part in parts)
        self._pattern = re.compile(rf"(?<![\w.-]){spelled}(?![\w-]|\.\w)")
        # A plain word, such as `paused`, is a key only where keys are kept.
        self._is_qualified = "/" in name or "." in name
        self._section = "labels" if subject.type is SubjectType.LABEL else "annotations"

    def answers(self, examined: ExaminedObject, text: str) -> list[Answer]:
        """`text` is the object as JSON. Any kind counts as setting it, since controllers pass keys on."""
        question, own, placeholders = self.question, ("metadata", self._section), examined.placeholders
        may_use = (
            self.words[0] in text or self.words[1] in text or (placeholders and placeholders.search(text))
        )
        uses = list(self._uses(examined)) if may_use else []
        is_any_use_fine = question.affects is Affects.UNSET and self.subject.value is None
        found = [
            Answer(question, match, write_path(path))
            for path, match in uses
            if match is Match.UNSURE or (match and not is_any_use_fine)
        ]
        must_have_it = examined.kind == self.subject.kind and question.affects is not Affects.SET
        if must_have_it and not any(path[:2] == own for path, _ in uses):
            found.append(Answer(question, field=write_path(own)))
        return found

    def _uses(self, examined: ExaminedObject) -> Iterator[tuple[FieldPath, Match]]:
        placeholders, section = examined.placeholders, self._section
        for path, value in _parts(_readable(examined), ()):
            is_on_the_way = path[-1:] == ("metadata",) or path[-2:] == ("metadata", section)
            if is_on_the_way and placeholders and placeholders.held_in(value, deep=False):
                yield path, Match.UNSURE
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
