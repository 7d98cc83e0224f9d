"""What two install manifests differ in, and how the API server reads their CRDs. Pure."""
