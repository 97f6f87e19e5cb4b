# The identity with which pull requests run `pulumi preview`, also with `--refresh`, and with which
# `pulumi-hypershift status` runs. It can change nothing.
#   kubectl apply -f examples/preview-role.yaml
apiVersion: v1
kind: Namespace
metadata:
  name: pulumi-preview
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: pulumi-preview
  namespace: pulumi-preview
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pulumi-preview
rules:
  # The clusters, and the checks of the management cluster.
  - apiGroups: [hypershift.openshift.io]
    resources: [hostedclusters, nodepools]
    verbs: [get, list]
  - apiGroups: [cluster.x-k8s.io]
    resources: [machinedeployments, machines, machinesets]
    verbs: [get, list]
  - apiGroups: [""]
    resources: [configmaps, namespaces, nodes, pods, serviceaccounts, services]
    verbs: [get, list]
  - apiGroups: [config.openshift.io]
    resources: [clusterversions, networks, proxies]
    verbs: [get, list]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: [hostedclusters.hypershift.openshift.io, nodepools.hypershift.openshift.io]
    verbs: [get]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses]
    verbs: [get, list]
  # The operator's objects.
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, list]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles, clusterrolebindings, roles, rolebindings]
    verbs: [get, list]
  - apiGroups: [scheduling.k8s.io]
    resources: [priorityclasses]
    verbs: [get, list]
  - apiGroups: [monitoring.coreos.com]
    resources: [podmonitors, prometheusrules, servicemonitors]
    verbs: [get, list]
  # The multicluster engine and the agent platform.
  - apiGroups: [operators.coreos.com]
    resources: [catalogsources, operatorgroups, subscriptions]
    verbs: [get, list]
  - apiGroups: [multicluster.openshift.io]
    resources: [multiclusterengines]
    verbs: [get, list]
  - apiGroups: [cluster.open-cluster-management.io]
    resources: [managedclusters]
    verbs: [get, list]
  - apiGroups: [agent-install.openshift.io]
    resources: [agents, agentserviceconfigs, infraenvs, nmstateconfigs]
    verbs: [get, list]
  - apiGroups: [metal3.io]
    resources: [baremetalhosts, provisionings]
    verbs: [get, list]
  # Backups.
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [get, list]
  - apiGroups: [velero.io]
    resources: [backups, backupstoragelocations, restores, schedules]
    verbs: [get, list]
  - apiGroups: [oadp.openshift.io]
    resources: [dataprotectionapplications]
    verbs: [get, list]
  # A mirror.
  - apiGroups: [config.openshift.io]
    resources: [imagedigestmirrorsets, images]
    verbs: [get, list]
  - apiGroups: [operator.openshift.io]
    resources: [imagecontentsourcepolicies]
    verbs: [get, list]
  # KubeVirt.
  - apiGroups: [kubevirt.io]
    resources: [kubevirts]
    verbs: [get, list]
  - apiGroups: [cdi.kubevirt.io]
    resources: [cdis, storageprofiles]
    verbs: [get, list]
  - apiGroups: [k8s.cni.cncf.io]
    resources: [network-attachment-definitions]
    verbs: [get, list]
  - apiGroups: [snapshot.storage.k8s.io]
    resources: [volumesnapshotclasses]
    verbs: [get, list]
  - apiGroups: [operator.openshift.io]
    resources: [ingresscontrollers]
    verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: pulumi-preview
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: pulumi-preview }
subjects:
  - { kind: ServiceAccount, name: pulumi-preview, namespace: pulumi-preview }
---
# Secrets are granted one namespace at a time: reading all of them would be as good as cluster-admin.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pulumi-preview-secrets
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list]
---
apiVersion: v1
kind: Namespace
metadata:
  name: clusters
---
# Repeat this binding in each other namespace in which the stack keeps a Secret. With `backup.s3`, OADP's is one:
# openshift-adp, unless `backup.namespace` is set.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: pulumi-preview-secrets
  namespace: clusters
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: pulumi-preview-secrets }
subjects:
  - { kind: ServiceAccount, name: pulumi-preview, namespace: pulumi-preview }
