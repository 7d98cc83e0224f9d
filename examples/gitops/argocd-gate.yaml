# Put both in the provider's Application, whose other objects stay in wave 0 or later.
apiVersion: releasefeed.dev/v1alpha1
kind: ReleaseFeed
metadata:
  name: capz
  namespace: releasefeed-system
  annotations:
    argocd.argoproj.io/sync-wave: "-2"
spec:
  provider: capz
  upgrade: {target: v1.17.0}
---
# With ApplyOutOfSyncOnly, a second sync skips the unchanged feed, Degraded or not. It never skips a hook.
# A PreSync hook would run before the feed has its new target, and so pass on the old one.
apiVersion: batch/v1
kind: Job
metadata:
  name: capz-upgrade-gate
  namespace: releasefeed-system
  annotations:
    argocd.argoproj.io/hook: Sync
    argocd.argoproj.io/hook-delete-policy: BeforeHookCreation
    argocd.argoproj.io/sync-wave: "-1"
spec:
  backoffLimit: 2
  template:
    spec:
      restartPolicy: Never
      serviceAccountName: releasefeed
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: check
          image: releasefeed:0.2.0 # the operator's
          args: [check, capz, --namespace=releasefeed-system]
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
