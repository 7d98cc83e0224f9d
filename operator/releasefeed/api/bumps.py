"""The plan for a pull request: what `--git-diff` prints."""

from pydantic import Field

from releasefeed.api.model import Model
from releasefeed.api.order import JointPlan


class Bump(Model):
    provider: str = Field(description="Its preset; without one, its feed or its name in the file.")
    from_: str = Field(alias="from", description="Its version at the merge base. Empty if it had none.")
    to: str = Field(description="Its version in the working tree, as it is written there.")
    file: str = Field(description="The file that gives it, from the repository's root.")
    line: int = Field(description="The line.")
    feed: str | None = Field(None, description="The feed of the steps that plan it.")
    id: str | None = Field(None, description="If it cannot be planned, the id of its unchecked entry.")


class PullRequestPlan(JointPlan):
    bumps: list[Bump] = Field(default_factory=list, description="Each place where a version changed.")
