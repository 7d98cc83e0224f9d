"""What differs between a merge base and the working tree."""

import os
import subprocess
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from releasefeed.api.errors import FeedError, Reason
from releasefeed.bumps.hunks import Hunk, hunks_in
from releasefeed.manifests.files import is_manifest_name

_RENAMES = "--find-renames=20%"


@dataclass(frozen=True)
class GitDiff:
    """Paths start at the current folder, as a person at the terminal would type them."""

    root: Path
    merge_base: str
    touched: frozenset[str]  # the manifests that were added, edited, renamed or deleted
    before: dict[str, bytes]  # what they held at the merge base, by the name that they have now
    redirected: list[Path]  # the submodules and symbolic links that now lead elsewhere

    @cached_property
    def hunks(self) -> list[Hunk]:
        """Of every file, whatever the user's settings for diffs."""
        diff = (
            "-c",
            "core.quotePath=false",
            "diff",
            "-U0",
            "--inter-hunk-context=0",
            "--no-prefix",
            _RENAMES,
        )
        plain = ("--no-ext-diff", "--no-textconv", "--no-color")
        patch = _git("-C", str(self.root), *diff, *plain, self.merge_base, "--")
        return hunks_in(patch.decode(errors="replace"), self.root)

    def from_root(self, file: str) -> str:
        return Path(os.path.relpath(file, self.root)).as_posix()


def diff_against(base: str) -> GitDiff:
    root = Path(os.path.relpath(os.fsdecode(_git("rev-parse", "--show-toplevel").rstrip(b"\n"))))
    merge_base = _merge_base(base)
    listed = _git("-C", str(root), "diff", "--raw", "-z", "--no-abbrev", _RENAMES, merge_base, "--")
    untracked = _git("-C", str(root), "ls-files", "-z", "--others", "--exclude-standard")
    blobs = {os.fsdecode(name): "" for name in untracked.split(b"\0")}
    redirected = []
    fields = map(os.fsdecode, listed.split(b"\0")[:-1])
    for entry in fields:
        old_mode, _, blob, _, status = entry.split()
        names = [next(fields) for _ in range(2 if status[0] in "RC" else 1)]
        blobs[names[-1]] = blob if old_mode.startswith(":100") else ""
        redirected += [root / names[-1]] if old_mode in (":120000", ":160000") and status[0] != "D" else []
    manifests = {str(root / name): blob for name, blob in blobs.items() if is_manifest_name(Path(name).name)}
    existed = {name: blob for name, blob in manifests.items() if blob}
    before = dict(zip(existed, _contents(list(existed.values())), strict=True))
    return GitDiff(root, merge_base, frozenset(manifests), before, redirected)


def _merge_base(base: str) -> str:
    is_shallow = _git("rev-parse", "--is-shallow-repository").strip() == b"true"
    deepen = "run `git fetch --unshallow`, or check out with fetch-depth: 0 (GIT_DEPTH: 0 on GitLab)"
    try:
        commit = _git("rev-parse", "--verify", "--end-of-options", f"{base}^{{commit}}").decode().strip()
    except FeedError as error:
        remedy = f"this clone is shallow: {deepen}" if is_shallow else "check the name, or `git fetch` it"
        raise FeedError(Reason.NOT_FOUND, f"git does not know {base}; {remedy}") from error
    try:
        return _git("merge-base", commit, "HEAD").decode().strip()
    except FeedError as error:
        remedy = (
            f" in this shallow clone; {deepen}" if is_shallow else "; name the branch that it merges into"
        )
        raise FeedError(Reason.NOT_FOUND, f"HEAD has no commit in common with {base}{remedy}") from error


def _contents(blobs: list[str]) -> list[bytes]:
    output = _git("cat-file", "--batch=%(objectsize)", given="".join(f"{blob}\n" for blob in blobs))
    contents, position = [], 0
    for blob in blobs:
        start = output.index(b"\n", position) + 1
        if not (size := output[position : start - 1]).isdigit():
            raise FeedError(
                Reason.NOT_FOUND, f"this clone lacks the object {blob}; run `git fetch --refetch`"
            )
        contents.append(output[start : start + int(size)])
        position = start + int(size) + 1
    return contents


def _git(*arguments: str, given: str = "") -> bytes:
    try:
        done = subprocess.run(["git", *arguments], input=given.encode(), capture_output=True)
    except OSError as error:
        raise FeedError(Reason.NOT_FOUND, f"--git-diff needs git: {error.strerror}") from error
    if done.returncode:
        raise FeedError(Reason.NOT_FOUND, f"git failed: {done.stderr.decode(errors='replace')[:300]}")
    return done.stdout
