"""How one operator was asked to run."""

import hashlib
from dataclasses import dataclass
from ipaddress import IPv4Network, IPv6Network

Address = tuple[str, int]


@dataclass(frozen=True)
class Options:
    kubeconfig: str | None
    context: str | None
    allowed_networks: tuple[IPv4Network | IPv6Network, ...]
    operator_namespace: str
    namespaces: tuple[str, ...]
    selector: str
    metrics_address: Address | None
    health_address: Address | None
    refresh_seconds: float = 15

    @property
    def lease_name(self) -> str:
        """Operators that split the feeds each need a leader. The Helm chart computes the same name."""
        if not (self.namespaces or self.selector):
            return "releasefeed"
        share = f"{','.join(sorted(self.namespaces))};{self.selector}"
        return f"releasefeed-{hashlib.sha256(share.encode()).hexdigest()[:8]}"
