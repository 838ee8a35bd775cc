apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: nats
spec:
  serviceName: nats
  replicas: 3
  podManagementPolicy: Parallel
  selector:
    matchLabels: { app: nats }
  template:
    metadata:
      labels: { app: nats }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app: nats }
      containers:
        - name: nats
          image: nats:2.11-alpine
          args: [--config, /etc/nats/nats-cluster.conf]
          env:
            - name: NAME
              valueFrom:
                fieldRef: { fieldPath: metadata.name }
            - name: PASSWORD
              valueFrom:
                secretKeyRef: { name: secrets, key: NATS_PASSWORD }
            - name: ROUTE_PASSWORD
              valueFrom:
                secretKeyRef: { name: secrets, key: NATS_ROUTE_PASSWORD }
            - { name: QUOTED_NAME, value: '"$(NAME)"' }
            - { name: QUOTED_PASSWORD, value: '"$(PASSWORD)"' }
            - { name: QUOTED_ROUTE_PASSWORD, value: '"$(ROUTE_PASSWORD)"' }
            - name: ROUTES
              value: >-
                ["nats://route:$(ROUTE_PASSWORD)@nats-0.nats:6222",
                "nats://route:$(ROUTE_PASSWORD)@nats-1.nats:6222",
                "nats://route:$(ROUTE_PASSWORD)@nats-2.nats:6222"]
          readinessProbe:
            tcpSocket: { port: 4222 }
          resources:
            requests: { cpu: 100m, memory: 128Mi }
            limits: { memory: 512Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: config, mountPath: /etc/nats, readOnly: true }
            - { name: data, mountPath: /data }
      volumes:
        - { name: config, configMap: { name: nats } }
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 1Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: nats
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: { app: nats }
  ports:
    - { name: client, port: 4222 }
    - { name: routes, port: 6222 }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: nats
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: nats }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: nats
spec:
  podSelector:
    matchLabels: { app: nats }
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: 4222 }]
      from:
        - podSelector:
            matchLabels: { ray-node: "true" }
    - ports: [{ port: 6222 }]
      from:
        - podSelector:
            matchLabels: { app: nats }
