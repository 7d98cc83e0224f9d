"""A spec as the user wrote it, checked and completed by its preset."""

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.feed import NEEDS_REPOSITORY, ONE_SOURCE, PATTERN_MEANINGS, FeedSpec, SourceSpec
from releasefeed.api.model import Json
from releasefeed.api.presets import Preset, preset_named


def resolve_spec(written: object, *, local_notes: bool = False) -> FeedSpec:
    """With `local_notes` the spec has no source, and so none of its preset's remote locations."""
    spec = _validated(written)
    if local_notes:
        spec.source = SourceSpec()
    if spec.provider:
        given = spec.model_dump(mode="json", exclude_unset=True, exclude_none=True)
        is_on_github = spec.source.kinds in ([], ["github"]) and not local_notes
        spec = _validated(_merged(_defaults(preset_named(spec.provider), is_on_github), given))
    if len(spec.source.kinds) != 1 and not local_notes:
        raise FeedError(Reason.INVALID_SPEC, ONE_SOURCE)
    if spec.source.forge and not spec.source.forge.repository:
        raise FeedError(Reason.INVALID_SPEC, NEEDS_REPOSITORY)
    return spec


def _validated(written: object) -> FeedSpec:
    try:
        return FeedSpec.model_validate(written, by_name=False)
    except ValidationError as error:
        problems = [
            f"{'.'.join(map(str, ('spec', *problem['loc'])))}: {_explain(problem)}"
            for problem in error.errors()[:3]
        ]
        raise FeedError(Reason.INVALID_SPEC, "; ".join(problems)) from error


def _explain(problem: ErrorDetails) -> str:
    if meaning := PATTERN_MEANINGS.get(problem.get("ctx", {}).get("pattern", "")):
        return f"not {meaning}"
    plainer = {
        "extra_forbidden": "unknown field",
        "string_type": "must be text; put it in quotes",
        "model_type": "must be a mapping",
    }
    return plainer.get(problem["type"], problem["msg"].removeprefix("Value error, "))


def _defaults(preset: Preset, is_on_github: bool) -> Json:
    upgrade = {"maxMinorStep": preset.max_minor_step, "stops": preset.stops, "notesOnly": not preset.assets}
    defaults: Json = {"upgrade": upgrade}
    if is_on_github:
        defaults["source"] = {"github": {"repository": preset.repository}}
        defaults["crds"] = [{"asset": asset} for asset in preset.assets]
        defaults["guides"] = [{"path": path} for path in preset.guides]
    return defaults


def _merged(defaults: Json, given: Json) -> Json:
    return defaults | {
        key: _merged(defaults[key], value) if isinstance(defaults.get(key), dict) else value
        for key, value in given.items()
    }
