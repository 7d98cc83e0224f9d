"""What the benchmark runs on: real notes and CRDs where there is a corpus, and generated ones otherwise."""

import random
import string
from pathlib import Path

from hack.bench.bundles import WORDS, write_bundles
from hack.testbed.widget import breaking
from releasefeed.api.versions import version_of


class Inputs:
    def __init__(self, corpus: Path, scratch: Path) -> None:
        self.scratch, self.corpus = scratch, corpus
        self.is_real = corpus.is_dir()
        # By project, each release's version and notes, in version order.
        self.histories = self._real_histories() if self.is_real else _generated_histories()

    def bundle_pairs(self) -> dict[str, tuple[Path, Path]]:
        if not self.is_real:
            return {"generated bundles of 3 MB": self.generated_bundles(3)[:2]}
        core, azure = (
            self.corpus / "upgrades" / name / "components"
            for name in ("cluster-api", "cluster-api-provider-azure")
        )
        pair = core / "v1.12.0.yaml", core / "v1.13.0.yaml"
        return {
            "Azure provider v1.16 and v1.17": (azure / "v1.16.0.yaml", azure / "v1.17.0.yaml"),
            "Cluster API v1.10 and v1.11": (core / "v1.10.0.yaml", core / "v1.11.0.yaml"),
            "Cluster API v1.12 and v1.13": pair,
            "the same as three providers": (self._as_several(pair[0], 3), self._as_several(pair[1], 3)),
        }

    def _as_several(self, manifest: Path, count: int) -> Path:
        """Each copy has API groups and workloads of its own."""
        text, copies = manifest.read_text(), self.scratch / f"several-{manifest.name}"
        renamed = (text.replace("x-k8s.io", f"p{n}.example").replace("capi-", f"p{n}-") for n in range(count))
        copies.write_text("\n---\n".join(renamed))
        return copies

    def generated_bundles(self, megabytes: int):
        folder = self.scratch / f"bundles-{megabytes}"
        folder.mkdir(exist_ok=True)
        return write_bundles(folder, megabytes)

    def long_history(self, releases: int) -> dict[str, str]:
        """Every project's notes in turn, numbered as one provider with ten patches a series.

        Each time round, the digits in the entries are changed, so that the reader has not seen them before.
        """
        bodies = [body for history in self.histories.values() for body in history.values()]
        history = {}
        for number in range(releases):
            turn, index = divmod(number, len(bodies))
            digits = str.maketrans(string.digits, (string.digits * 2)[turn % 10 :][:10])
            lines = bodies[index].splitlines(keepends=True)
            changed = (line.translate(digits) if line.startswith(("- ", "* ")) else line for line in lines)
            history[f"v1.{number // 10}.{number % 10}"] = "".join(changed)
        return history

    def notes_folder(self, releases: int) -> Path:
        folder = self.scratch / f"notes-{releases}"
        folder.mkdir(exist_ok=True)
        for version, body in self.long_history(releases).items():
            (folder / f"{version}.md").write_text(body)
        return folder

    def windows(self, count: int, size: int) -> list[dict[str, str]]:
        """Runs of consecutive releases, from the projects that have enough."""
        histories = [list(history.items()) for history in self.histories.values() if len(history) >= size]
        rng, chosen = random.Random(0), (histories[number % len(histories)] for number in range(count))
        return [dict(history[rng.randint(0, len(history) - size) :][:size]) for history in chosen]

    def _real_histories(self) -> dict[str, dict[str, str]]:
        folders = (
            "cluster-api/CHANGELOG",
            "cluster-api-provider-azure/CHANGELOG",
            "cloud-provider-azure/releases",
        )
        return {
            folder: {
                file.stem: file.read_text()
                for file in sorted(
                    (self.corpus / "history" / folder).glob("v*.md"), key=lambda file: version_of(file.stem)
                )
            }
            for folder in folders
        }


def _generated_histories() -> dict[str, dict[str, str]]:
    rng = random.Random(0)

    def entries(verb: str, count: int) -> list[str]:
        return [f"{verb} {' '.join(rng.choices(WORDS, k=9))} (#{rng.randrange(9999)})" for _ in range(count)]

    def body() -> str:
        sections = {"Features": entries("Add", 30), "Bug fixes": entries("Fix", 60)}
        listed = "".join(
            f"\n## {title}\n\n" + "".join(f"- {each}\n" for each in lines)
            for title, lines in sections.items()
        )
        return breaking(*entries("Remove", 2)) + listed

    return {"generated": {f"v1.{minor}.{patch}": body() for minor in range(30) for patch in range(10)}}
