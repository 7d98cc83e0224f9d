apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: orchardclusters.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names: {kind: OrchardCluster, plural: orchardclusters}
  scope: Namespaced
  versions:
    - name: v1beta1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                subnets:
                  type: array
                  items:
                    type: object
                    properties:
                      name: {type: string}
                      role: {type: string, enum: [node, control-plane, all]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: orchard-controller-manager, namespace: orchard-system}
spec:
  selector:
    matchLabels: {app: orchard}
  template:
    metadata:
      labels: {app: orchard}
    spec:
      containers:
        - name: manager
          image: registry.example/orchard-controller:v1.0.0
          args:
            - --leader-elect
            - --feature-gates=ScaleGuard=${EXP_SCALE_GUARD:=false}
