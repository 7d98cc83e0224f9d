"""Flags, gates and environment in the Cluster API operator's provider objects.

The operator passes these to every later release too, so one counts even where it repeats the default. They
never stand in for the Deployment, since the operator takes variables from a Secret.
"""

import re
from collections.abc import Iterator
from typing import Any

from releasefeed.api.installation import CORE_COMPONENT, component_name
from releasefeed.api.presets import all_presets
from releasefeed.api.subjects import Affects, SubjectType
from releasefeed.components.arguments import Setting, as_text, same_value, settings_in
from releasefeed.impact.controllers import ANY_FLAG, GATES, ControllerMatcher, StockController, setting_of
from releasefeed.impact.examined import ExaminedObject
from releasefeed.impact.tally import Answer
from releasefeed.manifests.paths import ITEMS, FieldPath, write_path
from releasefeed.manifests.placeholders import IN_MANIFESTS
from releasefeed.schemas.match import Match

# The fields of `manager` that the operator turns into flags.
_FLAGS = {
    "bindAddress": "--metrics-bind-addr",
    "cacheNamespace": "--namespace",
    "certDir": "--webhook-cert-dir",
    "diagnosticsAddress": "--diagnostics-address",
    "healthProbeBindAddress": "--health-addr",
    "host": "--webhook-host",
    "insecureDiagnostics": "--insecure-diagnostics",
    "leaderElect": "--leader-elect",
    "leaseDuration": "--leader-elect-lease-duration",
    "maxConcurrentReconciles": "--max-concurrent-reconciles",
    "port": "--webhook-port",
    "profilerAddress": "--profiler-address",
    "renewDeadline": "--leader-elect-renew-deadline",
    "resourceName": "--leader-election-id",
    "retryPeriod": "--leader-elect-retry-period",
    "syncPeriod": "--sync-period",
    "verbosity": "--v",
}
_PATCH_FIELDS = ("manifestPatches", "patches")


def answers_for_provider(matcher: ControllerMatcher, provider: ExaminedObject) -> Iterator[Answer]:
    spec = provider.value.get("spec")
    if not isinstance(spec, dict):
        return
    settings = list(_settings({key: spec[key] for key in spec if key not in _PATCH_FIELDS}, ("spec",)))
    asked = dict(each for one in _installed_by(provider, matcher) for each in matcher.asked.get(one, ()))
    for question, subject in asked.items():
        if question.affects is not Affects.SET or subject.name == ANY_FLAG:
            continue
        for setting, value, path in settings:
            if setting == setting_of(subject) and (subject.value is None or same_value(value, subject.value)):
                yield Answer(question, field=write_path(path))
            elif setting == setting_of(subject) and IN_MANIFESTS.is_one(value):
                yield Answer(question, Match.UNSURE, write_path(path))
        for key in _PATCH_FIELDS:
            if re.search(rf"(?<![\w-]){re.escape(subject.name)}(?![\w-])", str(spec.get(key))):
                yield Answer(question, Match.UNSURE, f"spec.{key}")


def _installed_by(provider: ExaminedObject, matcher: ControllerMatcher) -> list[StockController]:
    """By the namespace that it installs into, or else by its preset or its name."""
    name, controllers = provider.ref.name, matcher.controllers
    component = component_name(provider.kind, name)
    presets = [preset for preset in all_presets() if component in preset.components]
    deployments = {each.rpartition("/")[2] for preset in presets for each in preset.deployments}
    return (
        [each for each in controllers if each.stock.namespace == provider.ref.namespace]
        or [each for each in controllers if each.stock.workload in deployments]
        # Every provider's image is named after the core.
        or [
            each
            for each in controllers
            if name != CORE_COMPONENT and name in each.stock.workload + each.stock.image
        ]
    )


def _settings(value: Any, path: FieldPath) -> Iterator[tuple[Setting, str, FieldPath]]:
    """Those of `manager` and `deployment`, also below `additionalDeployments`."""
    if isinstance(value, list):
        for item in value:
            yield from _settings(item, (*path, ITEMS))
    elif isinstance(value, dict) and path[-2:] == ("env", ITEMS):
        yield Setting(SubjectType.ENVIRONMENT, as_text(value.get("name"))), as_text(value.get("value")), path
    elif isinstance(value, dict):
        for key, item in value.items():
            if argument := _argument(path, key, as_text(item)):
                yield from (
                    (setting, text, (*path, key)) for setting, text in settings_in([argument]).items()
                )
            else:
                yield from _settings(item, (*path, key))


def _argument(parent: FieldPath, key: str, value: str) -> str | None:
    if parent[-1] == "featureGates":
        return f"{GATES.name}={key}={value}"
    if parent[-1] in ("args", "additionalArgs"):
        return f"--{key.lstrip('-')}={value}"
    if parent[-1] == "groupKindConcurrency":
        return f"--{key.lower()}-concurrency={value}"
    return f"{_FLAGS[key]}={value}" if key in _FLAGS and "manager" in parent else None
