"""The values of a Secret or a ConfigMap, as bytes."""

import base64

from releasefeed.api.model import Json


def decoded(data: dict[str, str]) -> dict[str, bytes]:
    return {key: base64.b64decode(value or "") for key, value in data.items()}


def config_map_data(manifest: Json) -> dict[str, bytes]:
    text = {str(key): value.encode() for key, value in manifest.get("data", {}).items()}
    return text | decoded(manifest.get("binaryData", {}))
