"""Reading a provider's CRDs and objects from the cluster.

CRDs are listed by name only, and each is fetched once for as long as it stays the same: a provider's may come
to tens of megabytes.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from http import HTTPStatus
from itertools import islice
from typing import Any, NamedTuple
from urllib.parse import quote

from releasefeed.api.model import Json
from releasefeed.cluster.client import Cluster, ClusterError, path_of

_CRDS = ("apiextensions.k8s.io/v1", "customresourcedefinitions")
_CRD_RESOURCE = "customresourcedefinitions.apiextensions.k8s.io"
_FREE_FORM = ("x-kubernetes-preserve-unknown-fields", "x-kubernetes-embedded-resource")
_DOCUMENT = re.compile(
    r"(?:manifest|template|yaml|json|resource|object|content|patch(?:es)?|document|payload|body|text|raw|inline"
    r"|data|config|spec)s?$|^values$",
    re.IGNORECASE,
)
_READ_AHEAD = 500
_LISTS_AT_ONCE = 2
_CRDS_AT_ONCE = 4


class UnreadableError(Exception):
    """Its text goes into a status, so it is the same on every try and holds nothing the server said."""

    def __init__(self, verb: str, resource: str, status: int) -> None:
        self.forbidden = status == HTTPStatus.FORBIDDEN
        answer = f"the API server answered {status}" if status else "the API server gave no answer"
        super().__init__(
            f"cannot {verb} {resource}: {'forbidden; grant that right' if self.forbidden else answer}"
        )


@dataclass(frozen=True)
class InstalledKind:
    name: str
    group: str
    kind: str
    plural: str
    namespaced: bool
    versions: frozenset[str]
    served: tuple[str, ...]
    storage: str
    stored: frozenset[str] = frozenset()
    # False if all versions are the same data under another apiVersion.
    converts: bool = True
    # Whether its schema has room for an object of another kind: as a value, or by a field's name as text.
    free_form: bool = False
    holds_text: bool = False


class ObjectList(NamedTuple):
    kind: InstalledKind
    version: str
    # None is all of them.
    namespace: str | None
    selector: str = ""


CONFIG_MAPS = InstalledKind(
    "configmaps", "", "ConfigMap", "configmaps", True, frozenset({"v1"}), ("v1",), "v1"
)

# By the CRD's name, with the uid and resourceVersion that it had. All feeds share it.
_summaries: dict[str, tuple[tuple[str, str], InstalledKind]] = {}


class Objects:
    """One look at the cluster. Its methods raise `UnreadableError`, but for `pages`."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._crds: dict[str, list[Json]] | None = None
        self._discovered: dict[str, Json] = {}

    def crd_groups(self) -> dict[str, list[Json]]:
        """The metadata of the CRDs, by API group."""
        # Not a cached_property, which on Python 3.11 has one lock for all instances, and so for all feeds.
        if self._crds is None:
            crds = defaultdict(list)
            with _reading("list", _CRD_RESOURCE):
                for crd in self._cluster.items(path_of(*_CRDS), metadata_only=True):
                    crds[crd["metadata"]["name"].partition(".")[2]].append(crd["metadata"])
            self._crds = dict(crds)
        return self._crds

    def installed(self, groups: Iterable[str]) -> list[InstalledKind]:
        listed = [metadata for group in groups for metadata in self.crd_groups().get(group, ())]
        with ThreadPoolExecutor(_CRDS_AT_ONCE) as pool:
            return [kind for kind in pool.map(self._summary, listed) if kind]

    def _summary(self, metadata: Json) -> InstalledKind | None:
        revision, kind = _summaries.get(metadata["name"], (None, None))
        if revision == _revision(metadata):
            return kind
        with _reading("get", _CRD_RESOURCE):
            crd = self._cluster.get(path_of(*_CRDS, name=metadata["name"]))
        if crd is None:
            return None
        kind = _installed(crd)
        _summaries[kind.name] = _revision(crd["metadata"]), kind
        return kind

    def discovered(self, group: str, kind: str) -> InstalledKind | None:
        """As much of `installed` as API discovery tells anyone: no stored and no unserved versions."""
        found = {}
        for version in self._discovery(group).get("versions", ()):
            for resource in self._discovery(group, version["version"]).get("resources", ()):
                if resource["kind"] == kind and "/" not in resource["name"]:
                    found[version["version"]] = resource
        if not found:
            return None
        preferred, resource = next(iter(found.items()))
        return InstalledKind(
            name=f"{resource['name']}.{group}",
            group=group,
            kind=kind,
            plural=resource["name"],
            namespaced=resource["namespaced"],
            versions=frozenset(found),
            served=tuple(found),
            storage=preferred,
        )

    def _discovery(self, *segments: str) -> Json:
        path = "/".join(["/apis", *(quote(segment, safe="") for segment in segments)])
        if path not in self._discovered:
            with _reading("get", path):
                self._discovered[path] = self._cluster.get(path) or {}
        return self._discovered[path]

    def of(
        self, kind: InstalledKind, version: str, namespace: str | None, selector: str = ""
    ) -> Iterator[Json]:
        path = path_of(f"{kind.group}/{version}".lstrip("/"), kind.plural, namespace)
        with _reading("list", kind.name):
            yield from self._cluster.items(path, selector=selector)

    def pages(self, lists: Iterable[ObjectList]) -> Iterator[tuple[ObjectList, list[Json] | UnreadableError]]:
        """Each list's objects, or why it broke off. The API server is the slow part, so it is kept busy."""
        waiting = ((each, self.of(*each)) for each in lists)
        with ThreadPoolExecutor(_LISTS_AT_ONCE) as pool:
            first = islice(waiting, _LISTS_AT_ONCE)
            reading = deque((listed, items, pool.submit(_page, items)) for listed, items in first)
            while reading:
                listed, items, future = reading.popleft()
                page = future.result()
                is_full = isinstance(page, list) and len(page) == _READ_AHEAD
                if following := (listed, items) if is_full else next(waiting, None):
                    reading.append((*following, pool.submit(_page, following[1])))
                yield listed, page


def _page(items: Iterator[Json]) -> list[Json] | UnreadableError:
    try:
        return list(islice(items, _READ_AHEAD))
    except UnreadableError as error:
        return error


def _revision(metadata: Json) -> tuple[str, str]:
    return metadata["uid"], metadata["resourceVersion"]


def _fields(schema: Any, name: str = "") -> Iterator[tuple[str, Json]]:
    """Each schema outside the status, with the name of the field that has it."""
    if isinstance(schema, dict) and name != "status":
        yield name, schema
        for child_name, child in schema.get("properties", {}).items():
            yield from _fields(child, child_name)
        for keyword in ("items", "additionalProperties"):
            yield from _fields(schema.get(keyword), name)


def _installed(crd: Json) -> InstalledKind:
    spec = crd["spec"]
    fields = [
        each for one in spec["versions"] for each in _fields(one.get("schema", {}).get("openAPIV3Schema"))
    ]
    return InstalledKind(
        name=crd["metadata"]["name"],
        group=spec["group"],
        kind=spec["names"]["kind"],
        plural=spec["names"]["plural"],
        namespaced=spec["scope"] == "Namespaced",
        versions=frozenset(version["name"] for version in spec["versions"]),
        served=tuple(version["name"] for version in spec["versions"] if version["served"]),
        storage=next(version["name"] for version in spec["versions"] if version["storage"]),
        stored=frozenset(crd.get("status", {}).get("storedVersions") or ()),
        converts=spec.get("conversion", {}).get("strategy") == "Webhook",
        free_form=any(schema.get(keyword) for _, schema in fields for keyword in _FREE_FORM),
        holds_text=any(schema.get("type") == "string" and _DOCUMENT.search(name) for name, schema in fields),
    )


@contextmanager
def _reading(verb: str, resource: str) -> Iterator[None]:
    try:
        yield
    except ClusterError as error:
        raise UnreadableError(verb, resource, error.status) from error
