# The image has Ray without its dashboard, which KubeRay's own probes would ask; hence these.
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: ray
spec:
  rayVersion: 2.61.0
  headGroupSpec:
    serviceType: ClusterIP
    rayStartParams:
      num-cpus: "0"
      include-dashboard: "false"
      no-monitor: "true"
      object-store-memory: "100000000"
    template:
      metadata:
        labels: { app: ray-head, ray-node: "true" }
      spec:
        automountServiceAccountToken: false
        enableServiceLinks: false
        securityContext:
          runAsNonRoot: true
          runAsUser: 10001
          runAsGroup: 10001
          fsGroup: 10001
          seccompProfile: { type: RuntimeDefault }
        containers:
          - name: ray-head
            image: factdesk
            env:
              - name: RAY_AUTH_MODE
                value: token
              - name: RAY_AUTH_TOKEN
                valueFrom:
                  secretKeyRef: { name: secrets, key: RAY_AUTH_TOKEN }
            ports:
              - { name: gcs-server, containerPort: 6379 }
            readinessProbe:
              tcpSocket: { port: 6379 }
            livenessProbe:
              tcpSocket: { port: 6379 }
              initialDelaySeconds: 60
              failureThreshold: 12
            resources:
              requests: { cpu: 250m, memory: 2Gi }
              limits: { cpu: "1", memory: 2Gi }
            securityContext:
              allowPrivilegeEscalation: false
              readOnlyRootFilesystem: true
              capabilities: { drop: [ALL] }
            volumeMounts:
              - { name: tmp, mountPath: /tmp }
        volumes:
          - { name: tmp, emptyDir: {} }
  workerGroupSpecs:
    - groupName: roles
      replicas: 2
      minReplicas: 1
      maxReplicas: 16
      rayStartParams:
        node-manager-port: "6380"
        object-store-memory: "100000000"
      template:
        metadata:
          labels: { app: ray-worker, ray-node: "true" }
        spec:
          automountServiceAccountToken: false
          enableServiceLinks: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 10001
            runAsGroup: 10001
            fsGroup: 10001
            seccompProfile: { type: RuntimeDefault }
          containers:
            - name: ray-worker
              image: factdesk
              env:
                - name: RAY_AUTH_MODE
                  value: token
                - name: RAY_AUTH_TOKEN
                  valueFrom:
                    secretKeyRef: { name: secrets, key: RAY_AUTH_TOKEN }
              ports:
                - { name: raylet, containerPort: 6380 }
              readinessProbe:
                tcpSocket: { port: 6380 }
              livenessProbe:
                tcpSocket: { port: 6380 }
                initialDelaySeconds: 60
                failureThreshold: 12
              resources:
                requests: { cpu: "4", memory: 8Gi }
                limits: { cpu: "4", memory: 8Gi }
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: { drop: [ALL] }
              volumeMounts:
                - { name: tmp, mountPath: /tmp }
          volumes:
            - { name: tmp, emptyDir: {} }
---
# Ray picks ports at random, so its nodes may reach each other on any. Nothing else may.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: ray
spec:
  podSelector:
    matchLabels: { ray-node: "true" }
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: { ray-node: "true" }
