"""Which live objects, or which rendered manifests, the Schema findings of a plan hit.

Nothing here raises for what cannot be read. It becomes `unproved`, which keeps the finding open. An object
that cannot be judged exactly is named as well, since it is the one to try by hand.
"""

from releasefeed.impact.live import examine_cluster
from releasefeed.impact.manifests import examine_manifests

__all__ = ["examine_cluster", "examine_manifests"]
