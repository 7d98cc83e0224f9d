"""Which findings a hop brings, and which of them concern this cluster."""
