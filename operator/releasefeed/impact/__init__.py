"""Which live objects, or which manifests, the findings of a plan hit.

`live` and `manifests` find the objects, and hand each one to an `examination`, which has one matcher for each
type of subject. Nothing here raises for what cannot be read. It becomes `unproved`, which keeps the finding
open. An object that cannot be judged exactly is named as well, since it is the one to try by hand.
"""
