apiVersion: v1
kind: Namespace
metadata:
  name: factdesk
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
# Nothing may connect to any pod, except as the policy beside each part allows.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: closed
spec:
  podSelector: {}
  policyTypes: [Ingress]
