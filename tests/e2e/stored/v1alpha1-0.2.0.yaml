apiVersion: releasefeed.dev/v1alpha1
kind: ReleaseFeed
metadata:
  name: orchard
spec:
  crds:
  - asset: crds.yaml
  interval: 1h
  source:
    github:
      apiURL: https://git.example
      repository: acme/orchard
  upgrade:
    installed:
      version: v1.0.0
status:
  checkpoint:
    gaps: []
    highest: v1.1.0
    inputs: 7fe1c96419bcc8874709d7a8
    installed: v1.0.0
    inventory: 7158b2213df4ac1b24151213
    leftOut: []
    source: ec6cf080fb270b40a4accdf1
    validators:
      GITHUB_JSON https://git.example/repos/acme/orchard/releases?per_page=100: 8e6a7bc693f9a909f2af12bc W/"6d5d93bdf20053226adfe38c42829ebc"
  cluster:
    installations: []
    kubernetes: v1.34.3
  conditions:
  - lastTransitionTime: '2027-01-02T11:43:09Z'
    message: 3 releases, latest v1.1.0
    observedGeneration: 1
    reason: Synced
    status: 'True'
    type: Ready
  - lastTransitionTime: '2027-01-02T11:43:09Z'
    message: 'v1.0.0 to v1.1.0 has 3 open findings: f867a9f7 The default of the feature gate Zones goes from false
      to true; dadfc906 Tree no longer accepts role "all"; ce0aa9a6 TLS is required'
    observedGeneration: 1
    reason: ActionRequired
    status: 'False'
    type: UpgradeClear
  installedVersion: v1.0.0
  lastHandledRequest: 51ccc29c
  latestVersion: v1.1.0
  observedGeneration: 1
  operatorLease: releasefeed-system/releasefeed
  releases: 3
  releasesBehind: 1
  skipped: 0
  upgrade:
    hops:
    - bundled:
      - from: v2.8.0
        name: aso
        to: v2.9.0
      commands: []
      findings:
      - affected:
          count: 0
          objects: []
        basis: Declared
        id: e90c483c
        reason: NotHit
        release: v1.1.0
        state: NotAffected
        title: The --legacy flag has been removed
        type: BreakingChange
        why: nothing here uses --legacy
      - affected:
          count: 1
          objects:
          - fields:
            - --feature-gates
            kind: Deployment
            name: orchard-controller
            namespace: default
        basis: Components
        id: f867a9f7
        release: v1.1.0
        state: Open
        title: The default of the feature gate Zones goes from false to true
        type: BreakingChange
        why: you take the default, which goes from false to true
      - affected:
          count: 1
          objects:
          - fields:
            - spec.role
            kind: Tree
            name: west
            namespace: default
        basis: Schema
        id: dadfc906
        release: v1.1.0
        state: Open
        title: Tree no longer accepts role "all"
        type: BreakingChange
      - basis: Declared
        id: ce0aa9a6
        release: v1.1.0
        state: Open
        title: TLS is required
        type: BreakingChange
      from: v1.0.0
      open: 3
      preparations:
      - command: ''
        text: Apply v1.1.0, and wait until its controller is ready.
      verdict: ActionRequired
      verification: []
      version: v1.1.0
    installed: v1.0.0
    next: v1.1.0
    open: 3
    running:
      contract: v1beta1
      name: orchard
      version: v1.0.0
    securityFixCount: 1
    securityFixes:
    - advisories:
      - CVE-2026-12345
      release: v1.0.1
      title: Fix CVE-2026-12345 in the webhook server
      url: https://git.example/acme/orchard/releases/tag/v1.0.1
    target: v1.1.0
    unchecked: []
    verdict: ActionRequired
    warnings: []
---
apiVersion: releasefeed.dev/v1alpha1
kind: ProviderRelease
metadata:
  annotations:
    releasefeed.dev/digest: bf6861be2517c2eeecd01e59
  labels:
    releasefeed.dev/feed: orchard
  name: orchard-v1.0.0
spec:
  feed: orchard
  version: v1.0.0
status:
  breakingChanges: []
  changes:
  - kind: Fix
    title: Retry when the disk is busy
    url: ''
  comparedWith: ''
  compatibility:
    contract: v1beta1
    kubernetes: ''
  counts:
    breakingChanges: 0
    deprecations: 0
    features: 0
    fixes: 1
    migrations: 0
  crds: Compared
  crdsContainers:
  - args:
    - --feature-gates=Zones=${ZONES:=false}
    - --bind=:80
    env: {}
    image: orchard
    kind: Deployment
    name: manager
    namespace: default
    workload: orchard-controller
  crdsGroups:
  - infrastructure.cluster.x-k8s.io
  crdsInputs: 6a4b21ebfac04b303660ea7f
  crdsKinds:
  - Tree.infrastructure.cluster.x-k8s.io
  dependencies: []
  deprecations: []
  migrations: []
  notes: Read
  prerelease: false
  releasedAt: '2026-01-01T00:00:00Z'
  security: []
  sortKey: a1.a0.a0.a0~
  url: https://git.example/acme/orchard/releases/tag/v1.0.0
---
apiVersion: releasefeed.dev/v1alpha1
kind: ProviderRelease
metadata:
  annotations:
    releasefeed.dev/digest: 85b2bbeb792f3d3bf4cf05f6
  labels:
    releasefeed.dev/feed: orchard
  name: orchard-v1.0.1
spec:
  feed: orchard
  version: v1.0.1
status:
  breakingChanges: []
  changes:
  - kind: Fix
    title: Fix CVE-2026-12345 in the webhook server
    url: ''
  comparedWith: v1.0.0
  compatibility:
    contract: v1beta1
    kubernetes: ''
  counts:
    breakingChanges: 0
    deprecations: 0
    features: 0
    fixes: 1
    migrations: 0
  crds: Compared
  crdsContainers:
  - args:
    - --feature-gates=Zones=${ZONES:=false}
    - --bind=:80
    env: {}
    image: orchard
    kind: Deployment
    name: manager
    namespace: default
    workload: orchard-controller
  crdsGroups:
  - infrastructure.cluster.x-k8s.io
  crdsInputs: ab19cd9d074ae5946e8a6488
  crdsKinds:
  - Tree.infrastructure.cluster.x-k8s.io
  dependencies: []
  deprecations: []
  migrations: []
  notes: Read
  prerelease: false
  releasedAt: '2026-01-01T00:00:00Z'
  security:
  - advisories:
    - CVE-2026-12345
    audience: Operators
    basis: Declared
    change: ''
    component: ''
    constraint: ''
    description: Fix CVE-2026-12345 in the webhook server.
    id: d747a36f
    impact: ''
    renames: []
    resources: []
    rule: advisory
    subjects: []
    title: Fix CVE-2026-12345 in the webhook server
    url: https://git.example/acme/orchard/releases/tag/v1.0.1
  sortKey: a1.a0.a1.a0~
  url: https://git.example/acme/orchard/releases/tag/v1.0.1
  withdrawn: true
---
apiVersion: releasefeed.dev/v1alpha1
kind: ProviderRelease
metadata:
  annotations:
    releasefeed.dev/digest: 7da713704e535744e548d347
  labels:
    releasefeed.dev/feed: orchard
  name: orchard-v1.1.0
spec:
  feed: orchard
  version: v1.1.0
status:
  breakingChanges:
  - audience: Operators
    basis: Declared
    change: ''
    component: ''
    constraint: ''
    description: The `--legacy` flag has been removed.
    id: e90c483c
    impact: ''
    reading:
      complete: true
      effect: Removes
      names:
      - --legacy
      properNouns: []
      scopes: []
      words: --legacy remove
    renames: []
    resources: []
    rule: breaking-section
    subjects:
    - name: --legacy
      type: Flag
    title: The --legacy flag has been removed
    url: https://git.example/acme/orchard/releases/tag/v1.1.0
  - audience: Operators
    basis: Schema
    change: EnumNarrowed
    component: ''
    constraint: node
    description: The accepted values are node. Other values are refused. Changed in Tree v1beta1 spec.role.
    id: dadfc906
    impact: ''
    renames: []
    resources:
    - constraint: 'enum: ["node"]'
      field: spec.role
      group: infrastructure.cluster.x-k8s.io
      kind: Tree
      version: v1beta1
    subjects: []
    title: Tree no longer accepts role "all"
    url: ''
  - audience: Operators
    basis: Components
    change: GateDefaultChanged
    component: ''
    constraint: ''
    description: With clusterctl, it is set by ZONES. It changes on orchard-controller, unless you set the gate.
    id: f867a9f7
    impact: ''
    renames: []
    resources: []
    subjects:
    - affects: Unset
      name: Zones
      to: 'true'
      type: FeatureGate
      value: 'false'
      workload: orchard-controller
    title: The default of the feature gate Zones goes from false to true
    url: ''
  bundled:
  - comparison:
      breakingChanges: []
      containers: []
      deprecations: []
      from: v2.8.0
      groups:
      - keyvault.azure.com
      inputs: 6b21450cc89d0a9a8919e136
      kinds:
      - Vault.keyvault.azure.com
      migrations: []
      names:
      - name: TLS
        referents: []
      state: Compared
    from: v2.8.0
    name: aso
    releases:
    - breakingChanges:
      - audience: Operators
        basis: Declared
        change: ''
        component: ''
        constraint: ''
        description: TLS is required.
        id: ce0aa9a6
        impact: ''
        reading:
          aboutShape: true
          complete: true
          effect: Requires
          names: []
          properNouns:
          - TLS
          scopes: []
          words: tls requir
        renames: []
        resources: []
        rule: breaking-section
        subjects: []
        title: TLS is required
        url: https://git.example/Azure/azure-service-operator/releases/tag/v2.9.0
      deprecations: []
      migrations: []
      version: v2.9.0
    to: v2.9.0
    unread: []
  changes: []
  comparedWith: v1.0.0
  compatibility:
    builtAgainst: v1.10.0
    contract: v1beta1
    kubernetes: ''
  counts:
    breakingChanges: 3
    deprecations: 0
    features: 0
    fixes: 0
    migrations: 0
  crds: Compared
  crdsContainers:
  - args:
    - --feature-gates=Zones=${ZONES:=false}
    - --bind=:80
    env: {}
    image: orchard
    kind: Deployment
    name: manager
    namespace: default
    workload: orchard-controller
  crdsGroups:
  - infrastructure.cluster.x-k8s.io
  crdsInputs: 732d2524b74afdeae143ab0d
  crdsKinds:
  - Tree.infrastructure.cluster.x-k8s.io
  crdsNames:
  - name: --legacy
    referents: []
  dependencies:
  - change: Upgraded
    from: v2.8.0
    name: github.com/Azure/azure-service-operator/v2
    to: v2.9.0
  - change: Upgraded
    from: v1.9.0
    name: sigs.k8s.io/cluster-api
    to: v1.10.0
  deprecations: []
  hop:
    breakingChanges:
    - audience: Operators
      basis: Schema
      change: EnumNarrowed
      component: ''
      constraint: node
      description: The accepted values are node. Other values are refused. Changed in Tree v1beta1 spec.role.
      id: dadfc906
      impact: ''
      renames: []
      resources:
      - constraint: 'enum: ["node"]'
        field: spec.role
        group: infrastructure.cluster.x-k8s.io
        kind: Tree
        version: v1beta1
      subjects: []
      title: Tree no longer accepts role "all"
      url: ''
    - audience: Operators
      basis: Components
      change: GateDefaultChanged
      component: ''
      constraint: ''
      description: With clusterctl, it is set by ZONES. It changes on orchard-controller, unless you set the gate.
      id: f867a9f7
      impact: ''
      renames: []
      resources: []
      subjects:
      - affects: Unset
        name: Zones
        to: 'true'
        type: FeatureGate
        value: 'false'
        workload: orchard-controller
      title: The default of the feature gate Zones goes from false to true
      url: ''
    containers:
    - args:
      - --feature-gates=Zones=${ZONES:=false}
      - --bind=:80
      env: {}
      image: orchard
      kind: Deployment
      name: manager
      namespace: default
      workload: orchard-controller
    deprecations: []
    from: v1.0.0
    groups:
    - infrastructure.cluster.x-k8s.io
    inputs: 732d2524b74afdeae143ab0d
    kinds:
    - Tree.infrastructure.cluster.x-k8s.io
    migrations: []
    names:
    - name: --legacy
      referents: []
    state: Compared
  migrations: []
  notes: Read
  prerelease: false
  releasedAt: '2026-01-01T00:00:00Z'
  security: []
  sortKey: a1.a1.a0.a0~
  url: https://git.example/acme/orchard/releases/tag/v1.1.0
