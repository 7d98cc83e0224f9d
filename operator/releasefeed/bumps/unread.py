"""Versions that change beside a provider's name, in a form that no recogniser reads.

That may be a template, a script, Terraform, or another installer's object.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from releasefeed.api.installation import Installer, split_component
from releasefeed.api.suffixes import NOTES_SUFFIXES
from releasefeed.bumps.hunks import VERSION, Hunk
from releasefeed.bumps.pins import Pin, PinChange
from releasefeed.bumps.providers import KnownProviders
from releasefeed.manifests.files import is_manifest_name

_PROBLEM = "may be bumped here, in a form that is not read; check it with --provider, --from and --to"
# They name providers and versions, and install nothing.
_ONLY_MENTIONING = (*NOTES_SUFFIXES, "go.mod", "go.sum", ".go", ".svg", "-lock.json", "yarn.lock")
_COMMENT = re.compile(r"(?<!\S)#.*")
# It says nothing of what has the version.
_PLAIN_KEY = re.compile(
    r"(?i)(?<![\w-])-{0,2}(?:chart_?|target_?)?(?:version|revision|tag|ref|value|default)\W*+$"
)
# A provider's own tool, as a download or a Go module.
_TOOL = re.compile(r"/[a-z]+(?:ctl|adm)[-_/]")
_WORD_END = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]")
_CUT = re.compile(r"[:=@/]|\w(?= )")
_BEFORE_A_VALUE = " \t\"'"
_LINES_AROUND = 6
_LONGEST_LINE = 1000


def unread_changes(hunks: list[Hunk], known: KnownProviders, lost: Sequence[Pin]) -> Iterator[PinChange]:
    """`lost` are the pins that were read at the merge base, and no longer are."""
    for hunk in (each for each in hunks if not each.file.lower().endswith(_ONLY_MENTIONING)):
        before: dict[str, set[str]] = defaultdict(set)
        for lead, version in chain.from_iterable(map(_versions_with_leads, hunk.removed)):
            before[lead].add(version)
        if not before:
            continue
        every = set[str]().union(*before.values())
        leads = {lead.rstrip(_BEFORE_A_VALUE): lead for lead in before}
        lost_here = [pin for pin in lost if pin.file == hunk.file]
        for number, line in enumerate(hunk.added, hunk.line):
            for lead, version in _versions_with_leads(line) or _values_after(leads, line):
                if version in (old := before.get(lead, every)):
                    continue
                were_here = [pin.component for pin in lost_here if pin.text in before.get(lead, ())]
                for component in _owners(hunk, number, lead, known) or were_here:
                    provider = known.components.get(component, component)
                    pin = Pin(provider, component, Installer.MANIFESTS, version, hunk.file, number, "")
                    yield PinChange(replace(pin, text=", ".join(sorted(old)[:5])), pin, _PROBLEM)


def _values_after(leads: Mapping[str, str], line: str) -> list[tuple[str, str]]:
    """What stands where a version stood, such as a variable, a range or `latest`."""
    text = _COMMENT.sub("", line[:_LONGEST_LINE]).strip()
    cuts = ((text[: each.end()], text[each.end() :].strip(_BEFORE_A_VALUE)) for each in _CUT.finditer(text))
    return [(leads[lead], value) for lead, value in cuts if value and lead in leads][-1:]


def _versions_with_leads(line: str) -> list[tuple[str, str]]:
    """Each with the text between it and the one before."""
    parts = VERSION.split(_COMMENT.sub("", line[:_LONGEST_LINE]))
    found = zip(parts[::2], parts[1::2], parts[2::2], strict=False)
    return [(lead.lstrip(), version) for lead, version, rest in found if not _TOOL.search(lead + rest)]


def _owners(hunk: Hunk, number: int, lead: str, known: KnownProviders) -> list[str]:
    """The components that the words before a version name, or else the nearest lines."""
    if (found := _named_in(lead, known)) or not _PLAIN_KEY.search(lead):
        return found
    parent, *further = [*hunk.keys_above(number), ""]
    around = [line[:_LONGEST_LINE] for line in hunk.around(number, _LINES_AROUND) if not VERSION.search(line)]
    if is_manifest_name(Path(hunk.file).name):
        # Other neighbours are often other objects' names, as under dependsOn.
        around = [line for line in around if "chart" in line.lower()]
    own = [*further[:1], f"{parent}_version {lead}"]
    counts = range(len(around) + 1) if _named_in("\n".join(own + around), known) else ()
    return next(filter(None, (_named_in("\n".join(own + around[:count]), known) for count in counts)), [])


def _named_in(text: str, known: KnownProviders) -> list[str]:
    """A name such as `azure` counts only beside its type of provider, or as clusterctl takes it."""
    lowered = text.lower()
    names = set(re.findall(r"(?<![\w-])[\w-]++(?!\.io/)", lowered))
    variables = {
        name.replace("_", "-").removesuffix("-version") for name in names if name.endswith("version")
    }
    paths = set(re.findall(r"(?<![\w.-])(?=([\w.-]++/[\w-]++))", lowered))
    words = f"-{'-'.join(filter(None, _WORD_END.split(text))).lower()}-"
    last_word = re.split(r"[\s=,]", lowered)[-1]
    found = [
        *(component for name, component in (known.charts | known.images).items() if name in names),
        *filter(None, (known.released_by(path, "") for path in sorted(paths))),
    ]
    for component, provider in known.components.items():
        provider_type, name = split_component(component)
        is_typed = f"-{provider_type}-" in words and f"-{name}-" in words
        is_argument = last_word == f"{name}:"
        if is_typed or is_argument or not variables.isdisjoint({component, provider, f"{name}-provider"}):
            found.append(component)
    return list({known.components[each]: each for each in reversed(found)}.values())
