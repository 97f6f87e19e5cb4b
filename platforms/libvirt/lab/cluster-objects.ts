import { encodeBase64, hashSync } from "bcryptjs";
import { type Manifest, toBase64 } from "../../../components/kubernetes/objects";

const RBAC = "rbac.authorization.k8s.io";
const PROVISIONER = "nfs-client-provisioner";
const PROVISIONER_NAME = "pulumi-hypershift/nfs";

export const PROVISIONER_NAMESPACE = "nfs-autoprovisioner";
export const HTPASSWD_SECRET = "htpass-secret";
export const REGISTRY_CLAIM = "registry-on-nfs";

function binding(name: string, role: string, subject: object): Manifest {
  return {
    apiVersion: `${RBAC}/v1`,
    kind: "ClusterRoleBinding",
    metadata: { name },
    roleRef: { apiGroup: RBAC, kind: "ClusterRole", name: role },
    subjects: [subject],
  };
}

export interface NfsStorage {
  readonly server: string;
  readonly path: string;
  readonly storageClassName: string;
  readonly provisionerImage: string;
}

export function storageObjects({ server, path, storageClassName, provisionerImage }: NfsStorage): Manifest[] {
  const own = { name: PROVISIONER, namespace: PROVISIONER_NAMESPACE };
  const account = { kind: "ServiceAccount", ...own };
  const labels = { app: PROVISIONER };
  const read = ["get", "list", "watch"];
  const variables = { PROVISIONER_NAME, NFS_SERVER: server, NFS_PATH: path, ENABLE_LEADER_ELECTION: "false" };
  const container = {
    name: PROVISIONER,
    image: provisionerImage,
    env: Object.entries(variables).map(([name, value]) => ({ name, value })),
    securityContext: { runAsUser: 0 },
    volumeMounts: [{ name: "export", mountPath: "/persistentvolumes" }],
  };
  return [
    { apiVersion: "v1", kind: "Namespace", metadata: { name: PROVISIONER_NAMESPACE } },
    { apiVersion: "v1", kind: "ServiceAccount", metadata: own },
    {
      apiVersion: `${RBAC}/v1`,
      kind: "ClusterRole",
      metadata: { name: PROVISIONER },
      rules: [
        { apiGroups: [""], resources: ["nodes"], verbs: read },
        { apiGroups: [""], resources: ["persistentvolumes"], verbs: [...read, "create", "delete"] },
        { apiGroups: [""], resources: ["persistentvolumeclaims"], verbs: [...read, "update"] },
        { apiGroups: [""], resources: ["events"], verbs: ["create", "update", "patch"] },
        { apiGroups: ["storage.k8s.io"], resources: ["storageclasses"], verbs: read },
        // The provisioner mounts NFS as root. OpenShift has a ready-made role for this SCC only from 4.15.
        {
          apiGroups: ["security.openshift.io"],
          resources: ["securitycontextconstraints"],
          resourceNames: ["hostmount-anyuid"],
          verbs: ["use"],
        },
      ],
    },
    binding(PROVISIONER, PROVISIONER, account),
    {
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata: own,
      spec: {
        replicas: 1,
        strategy: { type: "Recreate" },
        selector: { matchLabels: labels },
        template: {
          metadata: { labels },
          spec: {
            serviceAccountName: PROVISIONER,
            containers: [container],
            volumes: [{ name: "export", nfs: { server, path } }],
          },
        },
      },
    },
    {
      apiVersion: "storage.k8s.io/v1",
      kind: "StorageClass",
      metadata: { name: storageClassName, annotations: { "storageclass.kubernetes.io/is-default-class": "true" } },
      provisioner: PROVISIONER_NAME,
      parameters: { archiveOnDelete: "false" },
    },
    {
      apiVersion: "v1",
      kind: "PersistentVolumeClaim",
      metadata: { name: REGISTRY_CLAIM, namespace: "openshift-image-registry" },
      // The PVC names no class and gets the default. A PVC's class cannot change, so naming it would block a rename.
      spec: { accessModes: ["ReadWriteMany"], resources: { requests: { storage: "100Gi" } } },
    },
  ];
}

export interface Accounts {
  readonly admin: string;
  readonly viewer: string;
  readonly developers: string[];
  readonly developersGroup: string;
  readonly reviewersGroup: string;
  readonly adminPassword: string;
  readonly password: string;
  /** 32 bytes in base64. It is generated once, so that the password hashes are the same on every run. */
  readonly salt: string;
}

export function htpasswd({ admin, viewer, developers, adminPassword, password, salt }: Accounts): string {
  const hash = (text: string, offset: number): string =>
    hashSync(text, `$2y$10$${encodeBase64(Buffer.from(salt, "base64").subarray(offset), 16)}`);
  const shared = hash(password, 16);
  return [`${admin}:${hash(adminPassword, 0)}\n`, ...[...developers, viewer].map((user) => `${user}:${shared}\n`)].join(
    "",
  );
}

export function userObjects(accounts: Accounts): Manifest[] {
  const { admin, viewer, developers, developersGroup, reviewersGroup } = accounts;
  const group = (name: string, users: string[]): Manifest => ({
    apiVersion: "user.openshift.io/v1",
    kind: "Group",
    metadata: { name },
    users,
  });
  return [
    {
      apiVersion: "v1",
      kind: "Secret",
      metadata: { name: HTPASSWD_SECRET, namespace: "openshift-config" },
      data: { htpasswd: toBase64(htpasswd(accounts)) },
    },
    group(developersGroup, developers),
    group(reviewersGroup, [viewer]),
    binding("lab-admin", "cluster-admin", { apiGroup: RBAC, kind: "User", name: admin }),
    binding("lab-developers", "self-provisioner", { apiGroup: RBAC, kind: "Group", name: developersGroup }),
    binding("lab-reviewers", "view", { apiGroup: RBAC, kind: "Group", name: reviewersGroup }),
  ];
}
