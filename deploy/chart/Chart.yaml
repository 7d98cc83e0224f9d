apiVersion: v2
name: releasefeed
description: Tells you what breaks before you upgrade Cluster API, its providers or Azure Service Operator.
version: 0.2.0
appVersion: 0.2.0
# The CRDs use selectable fields.
kubeVersion: ">=1.31.0-0"
