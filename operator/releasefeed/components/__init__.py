"""What two releases' install manifests differ in outside their CRDs. Pure."""
