import { backupSchema } from "../../components/backup/settings";
import { Snapshot } from "../../components/kubernetes/snapshot";
import { timeoutsSchema } from "../../components/management/settings";
import { HttpError } from "../../components/run/http";
import { OPENSTACK_BACKUP } from "../../platforms/openstack/backup";

export const WEB = { namespace: "clusters", name: "web" };
export const BUCKET = { bucket: "backups", region: "eu-west-1", accessKeyId: "id", secretAccessKey: "hidden-word" };

export function planOf(settings = {}, more = {}) {
  const names = { key: "clusters.web.restoreFrom", backupName: "web-1", madeBy: "hypershift.dev" };
  return { cluster: WEB, settings: backupSchema.parse(settings), platform: OPENSTACK_BACKUP, ...names, ...more };
}

export function inOadp(kind, name, { spec, status, ...metadata } = {}) {
  return { kind, metadata: { name, namespace: "openshift-adp", ...metadata }, spec, status };
}

export function backup(name, { phase = "Completed", of = "web", at, volumes = 3, ...metadata } = {}) {
  const spec = { includedNamespaces: ["clusters", `clusters-${of}`] };
  return inOadp("Backup", name, {
    ...metadata,
    spec,
    status: { phase, completionTimestamp: at, backupItemOperationsCompleted: volumes },
  });
}

export const etcdVolume = (member = 0, storageClassName = "fast") => ({
  kind: "PersistentVolumeClaim",
  metadata: { name: `data-etcd-${member}`, namespace: "clusters-web" },
  spec: { storageClassName },
});

export const location = (status = {}, spec = {}) =>
  inOadp("BackupStorageLocation", "default", {
    spec,
    status: { phase: "Available", lastSyncedTime: "then", ...status },
  });

/** A management cluster that has these objects. `onCreate` stands for Velero, and may add more. */
export function managementWith(objects, { onCreate = () => {}, lacks = [] } = {}) {
  const writes = [];
  const select = ({ kind, namespace, name }) =>
    objects.filter(
      (one) =>
        one.kind === kind &&
        (!namespace || one.metadata.namespace === namespace) &&
        (!name || one.metadata.name === name),
    );
  const api = {
    get: async (ref) => select(ref)[0],
    async list(collection, query = "") {
      const [key, value] = new URLSearchParams(query).get("labelSelector")?.split("=") ?? [];
      return select(collection).filter(({ metadata }) => !key || metadata.labels?.[key] === value);
    },
    async request(path) {
      if (lacks.some((group) => path.includes(group))) throw new HttpError(404, "not found");
      return {};
    },
    async requestFor(target, _query, { method, body }) {
      const object = JSON.parse(body);
      if (method === "PATCH") return writes.push(`label ${target.name}`);
      if (select({ ...target, ...object.metadata }).length > 0) throw new HttpError(409, "exists");
      writes.push(`create ${object.metadata.name}`);
      objects.push(object);
      return onCreate(object);
    },
    apply: async () => {},
    delete: async () => {},
  };
  const management = {
    timeouts: timeoutsSchema.parse({}),
    writer: Promise.resolve({ owner: "hypershift.dev", stackId: "stack-000000000001" }),
    /** It looks once. */
    async until({ of, related, assess }) {
      const { state, message } = assess(select(of), related ? select(related) : []);
      return state === "done" ? { ok: true } : { ok: false, error: new Error(`${state}: ${message}`) };
    },
  };
  return { site: { management, api, subject: "cluster web" }, live: new Snapshot(api as never), writes };
}

/** What a check says on a management cluster that has these objects. */
export async function said(objects, check, options) {
  const lines = [];
  const say = (level) => (key, message) => lines.push(`${level} ${key}: ${message}`);
  await check(managementWith(objects, options).live, { error: say("error"), warn: say("warn"), note: () => {} });
  return lines.join("\n");
}
