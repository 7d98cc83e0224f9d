apiVersion: apps/v1
kind: Deployment
metadata:
  name: releasefeed
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: releasefeed
      app.kubernetes.io/instance: releasefeed
  template:
    metadata:
      labels:
        app.kubernetes.io/name: releasefeed
        app.kubernetes.io/instance: releasefeed
    spec:
      serviceAccountName: releasefeed
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      nodeSelector:
        kubernetes.io/os: linux
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: releasefeed
              app.kubernetes.io/instance: releasefeed
      containers:
        - name: manager
          # No image is published. docs/installing.md says how to build one and set it here.
          image: releasefeed:0.2.0
          imagePullPolicy: IfNotPresent
          args:
            - run
            - --operator-namespace=$(POD_NAMESPACE)
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
          ports:
            - {name: metrics, containerPort: 8080}
            - {name: health, containerPort: 8081}
          startupProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 20
            timeoutSeconds: 10
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            timeoutSeconds: 10
          resources:
            requests:
              cpu: 100m
              memory: 192Mi
            limits:
              memory: 512Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: cache, mountPath: /tmp}
      volumes:
        - name: cache
          emptyDir:
            sizeLimit: 2Gi
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: releasefeed
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: releasefeed
      app.kubernetes.io/instance: releasefeed
