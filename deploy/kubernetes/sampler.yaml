apiVersion: apps/v1
kind: Deployment
metadata:
  name: sampler
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: kgaudit
      app.kubernetes.io/component: sampler
  template:
    metadata:
      labels: *labels
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8000"
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 35
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: sampler
          image: kgaudit
          args: [serve, sampler, --host, 0.0.0.0]
          envFrom:
            - secretRef: {name: kgaudit}
            - secretRef: {name: kgaudit-sampler, optional: true} # the URL of its own database role
          ports:
            - {name: http, containerPort: 8000}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe: # work goes on without the bus, so losing it should not take every replica away
            httpGet: {path: "/readyz?ignore=bus", port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            preStop: # until no new connections are sent here
              exec: {command: [sleep, "5"]}
          resources:
            requests: {cpu: 250m, memory: 1Gi}
            limits: {cpu: "2", memory: 10Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: data, mountPath: /data}
      volumes:
        - {name: tmp, emptyDir: {}}
        - {name: data, persistentVolumeClaim: {claimName: graphs}}
---
apiVersion: v1
kind: Service
metadata:
  name: sampler
spec:
  selector:
    app.kubernetes.io/name: kgaudit
    app.kubernetes.io/component: sampler
  ports:
    - {name: http, port: 8000, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: sampler
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: kgaudit
      app.kubernetes.io/component: sampler
---
# Every sampler replica reads every graph.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: graphs
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 50Gi}
