# Needs the KubeRay operator:  ./make-secrets && kubectl apply -k .
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: factdesk

images:
  - name: factdesk
    newName: registry.example/factdesk # where you pushed the image
    newTag: 0.3.0

resources:
  - kubernetes/namespace.yaml
  - kubernetes/gateway.yaml
  - kubernetes/ray.yaml
  - kubernetes/nats.yaml
  - kubernetes/postgres.yaml
  - kubernetes/searxng.yaml

configMapGenerator:
  - name: settings
    envs: [config/factdesk.env]
  - name: nats
    files: [config/nats.conf, config/nats-cluster.conf]
  - name: searxng
    files: [settings.yml=config/searxng.yml]

secretGenerator:
  - name: secrets
    envs: [.env]
    # Kustomize would not carry a changed name into the RayCluster.
    options: { disableNameSuffixHash: true }
