# What the operator reads to plan an upgrade. For another provider, add a ClusterRole with the same label.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: releasefeed-lookup-presets
  labels:
    releasefeed.dev/aggregate-to-lookup: "true"
rules:
  # Which API versions are stored.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get, list]
  # The installed version. A preset looks for clusterctl's record in any namespace.
  - apiGroups: [clusterctl.cluster.x-k8s.io]
    resources: [providers]
    verbs: [get, list]
  - apiGroups: [helm.toolkit.fluxcd.io]
    resources: [helmreleases]
    verbs: [get]
  - apiGroups: [argoproj.io]
    resources: [applications]
    verbs: [get]
  # The flags and gates of the providers' controllers, wherever they were installed.
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, list]
  - apiGroups: [apps]
    resources: [daemonsets]
    verbs: [list]
  # The alerts and dashboards that use a metric or a condition.
  - apiGroups: [monitoring.coreos.com]
    resources: [prometheusrules]
    verbs: [list]
  - apiGroups: [grafana.integreatly.org]
    resources: [grafanadashboards]
    verbs: [list]
  # The objects that a change may hit: every `groups` entry of api/presets.toml.
  - apiGroups:
      - addons.cluster.x-k8s.io
      - bootstrap.cluster.x-k8s.io
      - cluster.x-k8s.io
      - controlplane.cluster.x-k8s.io
      - infrastructure.cluster.x-k8s.io
      - ipam.cluster.x-k8s.io
      - ipam.metal3.io
      - k0smotron.io
      - metal.sidero.dev
      - openstack.k-orc.cloud
      - operator.cluster.x-k8s.io
      - runtime.cluster.x-k8s.io
      - vmware.infrastructure.cluster.x-k8s.io
      - acme.cert-manager.io
      - cert-manager.io
      - alertsmanagement.azure.com
      - apimanagement.azure.com
      - app.azure.com
      - appconfiguration.azure.com
      - authorization.azure.com
      - batch.azure.com
      - botservice.azure.com
      - cache.azure.com
      - cdn.azure.com
      - cognitiveservices.azure.com
      - communication.azure.com
      - compute.azure.com
      - containerinstance.azure.com
      - containerregistry.azure.com
      - containerservice.azure.com
      - datafactory.azure.com
      - dataprotection.azure.com
      - dbformariadb.azure.com
      - dbformysql.azure.com
      - dbforpostgresql.azure.com
      - devices.azure.com
      - documentdb.azure.com
      - entra.azure.com
      - eventgrid.azure.com
      - eventhub.azure.com
      - insights.azure.com
      - keyvault.azure.com
      - kubernetesconfiguration.azure.com
      - kusto.azure.com
      - machinelearningservices.azure.com
      - managedidentity.azure.com
      - monitor.azure.com
      - network.azure.com
      - network.frontdoor.azure.com
      - notificationhubs.azure.com
      - operationalinsights.azure.com
      - quota.azure.com
      - redhatopenshift.azure.com
      - resources.azure.com
      - search.azure.com
      - servicebus.azure.com
      - signalrservice.azure.com
      - sql.azure.com
      - storage.azure.com
      - subscription.azure.com
      - synapse.azure.com
      - web.azure.com
    resources: ["*"]
    verbs: [get, list]
