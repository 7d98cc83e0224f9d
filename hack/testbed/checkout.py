"""A git repository with a branch `main`, and a pull request's changes in its working tree."""

import os
from pathlib import Path

import yaml

from hack.testbed.processes import run

_ISOLATED = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_SYSTEM": os.devnull}


class Checkout:
    def __init__(self, root: Path, files: dict) -> None:
        self.root = root
        root.mkdir()
        self.git("init", "--initial-branch=main")
        self.commit(files)
        self.git("switch", "--create", "bump")

    def git(self, *args: str) -> str:
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.com")
        return run("git", *identity, *args, cwd=self.root, env=os.environ | _ISOLATED)

    def write(self, files: dict) -> None:
        """A file is text, an object, or None to delete it."""
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            else:
                path.write_text(content if isinstance(content, str) else yaml.safe_dump(content))

    def commit(self, files: dict) -> None:
        self.write(files)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", "Change files")
