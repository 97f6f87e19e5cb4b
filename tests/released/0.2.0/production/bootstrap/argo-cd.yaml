# The operator makes the namespace openshift-gitops with an Argo CD in it. From here on, Git decides what the cluster runs.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: argo-cd-manages-the-cluster
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin }
subjects:
  - { kind: ServiceAccount, name: openshift-gitops-argocd-application-controller, namespace: openshift-gitops }
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: cluster
  namespace: openshift-gitops
spec:
  project: default
  source: { repoURL: "https://git.example.com/platform/fleet.git", targetRevision: main, path: clusters/pay }
  destination: { server: "https://kubernetes.default.svc" }
  syncPolicy:
    automated: { selfHeal: true }
