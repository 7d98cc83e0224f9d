"""Writes two large bundles of CRDs, shaped like Azure Service Operator's, in which every CRD differs.

    python -m hack.bench.bundles FOLDER [MEGABYTES]

Each kind has two API versions with a storage twin, deep objects, and more description than schema. The new
bundle rewords descriptions everywhere, breaks something in every tenth kind, and turns a gate on.
"""

import random
import sys
import textwrap
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

WORDS = (  # noqa: SIM905
    "access account address backup capacity certificate cluster disk domain encryption endpoint gateway "
    "identity image key network node policy pool profile region replica resource retention route rule secret "
    "storage subnet tier vault zone"
).split()
VERSIONS = ("v1api20230101", "v1api20230101storage", "v1api20240601", "v1api20240601storage")
# For each change: the lines of the field `spec.planted` in the old bundle and in the new one.
PLANTED = {
    "EnumNarrowed": (
        ["enum:", "- Basic", "- Premium", "type: string"],
        ["enum:", "- Premium", "type: string"],
    ),
    "LimitTightened": (["type: string"], ["maxLength: 63", "type: string"]),
    "PatternChanged": (["type: string"], ["pattern: ^[a-z]+$", "type: string"]),
    "TypeChanged": (["type: string"], ["type: integer"]),
    "FieldRemoved": (["type: string"], []),
}
# Stands where the two bundles are worded differently.
EDITION = "@edition@"
CONTROLLER = """---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cloud-controller
spec:
  template:
    spec:
      containers:
      - name: manager
        image: registry.example/cloud
        args:
        - --feature-gates=Guard=${EXP_GUARD:=@state@}
"""


class Bundles(NamedTuple):
    old: Path
    new: Path
    # How many resources or subjects a complete comparison lists, by the name of the change.
    expected: dict[str, int]


def write_bundles(folder: Path, megabytes: float = 60, seed: int = 0) -> Bundles:
    rng, expected = random.Random(seed), Counter[str]()
    paths = folder / "old.yaml", folder / "new.yaml"
    with paths[0].open("w", encoding="utf-8") as old, paths[1].open("w", encoding="utf-8") as new:
        for file, state in ((old, "false"), (new, "true")):
            file.write(CONTROLLER.replace("@state@", state))
        expected["GateDefaultChanged"] = 1
        number = 0
        while old.tell() < megabytes * 1_000_000:
            change = list(PLANTED)[number // 10 % len(PLANTED)] if number % 10 == 0 else None
            fields = "".join(_fields(rng, indent=14, depth=0))
            for file, edition, planted in zip(
                (old, new), ("2023", "2024"), PLANTED.get(change, ([], [])), strict=True
            ):
                file.write(_crd(number, fields.replace(EDITION, edition), planted))
            if change:
                expected[change] += len(VERSIONS)
            number += 1
    return Bundles(*paths, dict(expected))


def _crd(number: int, fields: str, planted: list[str]) -> str:
    group, kind = f"{WORDS[number % len(WORDS)]}.cloud.example", f"Service{number}"
    if planted:
        fields += f"{'':14}planted:\n" + "".join(f"{'':16}{line}\n" for line in planted)
    versions = "".join(
        f"  - name: {name}\n    schema:\n      openAPIV3Schema:\n        properties:\n"
        f"          spec:\n            properties:\n{fields}            type: object\n        type: object\n"
        f"    served: true\n    storage: {str(name == VERSIONS[-1]).lower()}\n"
        for name in VERSIONS
    )
    return (
        "---\napiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n"
        f"metadata:\n  name: {kind.lower()}s.{group}\n"
        f"spec:\n  group: {group}\n  names:\n    kind: {kind}\n    plural: {kind.lower()}s\n"
        f"  scope: Namespaced\n  conversion:\n    strategy: Webhook\n  versions:\n{versions}"
    )


def _fields(rng: random.Random, indent: int, depth: int) -> Iterator[str]:
    pad = " " * indent
    for word in sorted(rng.sample(WORDS, rng.randint(4, 12 - 2 * depth))):
        name = word + rng.choice(WORDS).title()
        prose = f"{name}: The {' '.join(rng.choices(WORDS, k=rng.randint(4, 30)))} — as of {EDITION}."
        yield f"{pad}{name}:\n{pad}  description: |-\n"
        yield from (f"{pad}    {line}\n" for line in textwrap.wrap(prose, 100))
        shape = rng.random()
        if depth < 4 and shape < 0.15:
            yield f"{pad}  properties:\n"
            yield from _fields(rng, indent + 4, depth + 1)
            yield f"{pad}  type: object\n"
        elif depth < 4 and shape < 0.22:
            yield f"{pad}  items:\n{pad}    properties:\n"
            yield from _fields(rng, indent + 6, depth + 1)
            yield f"{pad}    type: object\n{pad}  type: array\n"
        elif shape < 0.35:
            values = "".join(f"{pad}  - {value.title()}\n" for value in rng.sample(WORDS, 3))
            yield f"{pad}  enum:\n{values}{pad}  type: string\n"
        else:
            yield f"{pad}  type: {rng.choice(['string', 'string', 'integer', 'boolean'])}\n"


if __name__ == "__main__":
    print(write_bundles(Path(sys.argv[1]), *map(float, sys.argv[2:])))
