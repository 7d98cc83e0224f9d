# Shows a feed's verdict as its health. argocd-gate.yaml is the gate. A patch for Argo CD's own ConfigMap:
#   kubectl patch configmap argocd-cm -n argocd --patch-file examples/gitops/argocd-cm.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
data:
  resource.customizations.health.releasefeed.dev_ReleaseFeed: |
    if obj.spec.suspend then
      return {status = "Suspended", message = "The feed is suspended"}
    end

    local status = obj.status or {}
    local current = {}
    if status.observedGeneration == obj.metadata.generation then
      for _, condition in ipairs(status.conditions or {}) do
        if condition.observedGeneration == obj.metadata.generation then
          current[condition.type] = condition
        end
      end
    end

    local waiting = {status = "Progressing", message = "Waiting for the operator"}
    local ready, clear = current.Ready, current.UpgradeClear
    if ready and ready.status == "False" then
      return {status = "Degraded", message = ready.message}
    end
    if not ready or ready.status ~= "True" or current.Reconciling then
      return waiting
    end
    if clear then
      return {status = clear.status == "True" and "Healthy" or "Degraded", message = clear.message}
    end
    if obj.spec.upgrade or obj.spec.provider then
      return waiting
    end
    return {status = "Healthy", message = "The feed syncs, and plans no upgrade"}
