import { withoutEmpty } from "../input/json";
import type { Validator } from "../input/schema";
import { type Manifest, NAMESPACE, qualifiedName } from "../kubernetes/objects";
import { OPERATOR_GROUP, SUBSCRIPTION } from "../olm/subscription";
import { certificateSecret, METALLB_PACKAGE, metalLbManifests, USUAL_METALLB } from "./ingress-manifests";
import { objectsOf } from "./manifest-files";
import { groupOf, insteadOf } from "./reconciled";
import { GLOBAL_OPERATORS, type GuestSettings, type SubscriptionSettings } from "./settings";

// Turns a cluster's settings into the objects that go inside it.

export interface PlannedObject {
  /** The key that asks for it, below the cluster. */
  readonly key: string;
  readonly manifest: Manifest;
  /** `own` objects are the stack's. A `patch` changes somebody else's. An object that is `ensured` is made only if absent. */
  readonly mode: "own" | "patch" | "ensured";
}

export interface GuestPlan {
  readonly beforeNodes: readonly PlannedObject[];
  readonly admins?: PlannedObject;
  /** The objects of `manifests`, with the namespaces and the OperatorGroups that operators need. */
  readonly afterNodes: readonly PlannedObject[];
  readonly subscriptions: readonly PlannedObject[];
  readonly metalLb?: {
    readonly address: string;
    readonly configuration: readonly PlannedObject[];
    readonly service: PlannedObject;
  };
  readonly certificate?: PlannedObject;
}

const MOST_OBJECTS = 1000;

/** These operators can only watch all namespaces. */
const GLOBAL_PACKAGES = [METALLB_PACKAGE, "openshift-gitops-operator"];

export function watchesAllNamespaces(operator: string, namespace: string): boolean {
  return namespace === GLOBAL_OPERATORS || GLOBAL_PACKAGES.includes(operator);
}

/** Kubernetes' own kinds are served from the start. Any other may come with an operator. */
export function isBuiltIn(manifest: Manifest): boolean {
  return /^[^.]*$|\.k8s\.io$/.test(groupOf(manifest));
}

function isSubscription({ manifest: { apiVersion, kind }, mode }: PlannedObject): boolean {
  return mode === "own" && apiVersion === SUBSCRIPTION.apiVersion && kind === SUBSCRIPTION.kind;
}

const own = (key: string, manifest: Manifest): PlannedObject => ({ key, manifest, mode: "own" });

/** Tells objects apart whatever their API version. It is part of their resources' names, so its form never changes. */
export function identityOf(manifest: Manifest): string {
  const { namespace, name } = manifest.metadata;
  const kind = [manifest.kind.toLowerCase(), groupOf(manifest)].filter(Boolean).join(".");
  // An object that names no namespace goes into `default`.
  return `${kind}/${qualifiedName({ namespace: namespace === "default" ? undefined : namespace, name })}`.replaceAll(
    ":",
    "%3A",
  );
}

/** Namespaces and CRDs hold tenants' data, so they are made first and never deleted. */
export function holdsData(manifest: Manifest): boolean {
  return /^(namespace|customresourcedefinition\.apiextensions\.k8s\.io)\//.test(identityOf(manifest));
}

export function objectsIn({
  beforeNodes,
  admins,
  afterNodes,
  subscriptions,
  metalLb,
  certificate,
}: GuestPlan): PlannedObject[] {
  return [
    admins,
    certificate,
    metalLb?.service,
    ...(metalLb?.configuration ?? []),
    ...subscriptions,
    ...beforeNodes,
    ...afterNodes,
  ].filter((object) => object !== undefined);
}

/** The catalogs that a mirror puts inside the cluster, and the one to use in place of each usual one. */
export interface MirroredCatalogs {
  readonly manifests: readonly Manifest[];
  sourceFor(source: string): string;
}

export function planGuest(settings: GuestSettings, catalogs?: MirroredCatalogs): GuestPlan {
  const { address, nodeSelector, certificate, privateKey } = settings.ingress ?? {};
  const [beforeNodes = [], manifests = []] = (["manifestsBeforeNodes", "manifests"] as const).map((key) =>
    (settings[key] ?? []).flatMap((source, at) =>
      objectsOf(source).map((manifest): PlannedObject => ({
        key: `${key}.${at}`,
        manifest,
        mode: typeof source === "object" && source.patch ? "patch" : "own",
      })),
    ),
  );
  const operators = operatorsOf(settings).map((one) => ({
    ...one,
    source: catalogs?.sourceFor(one.source) ?? one.source,
  }));
  const isGiven = (catalog: Manifest): boolean =>
    [...beforeNodes, ...manifests].some(({ manifest }) => identityOf(manifest) === identityOf(catalog));
  const mirrored = (catalogs?.manifests ?? [])
    .filter((catalog) => !isGiven(catalog))
    .map((catalog) => own("operators", catalog));
  // A patch would wait for a namespace that only this run makes.
  const ensuredIfNeeded = (one: PlannedObject): PlannedObject =>
    one.mode === "patch" &&
    one.manifest.kind === NAMESPACE.kind &&
    operators.some(({ namespace }) => namespace === one.manifest.metadata.name)
      ? { ...one, mode: "ensured" }
      : one;
  const metalLb =
    address &&
    metalLbManifests(address, operators.find(({ name }) => name === METALLB_PACKAGE)?.namespace ?? "", nodeSelector);
  return {
    beforeNodes: beforeNodes.filter((one) => !isSubscription(one)),
    admins: adminsOf(settings),
    afterNodes: [
      ...mirrored,
      ...groundFor(operators, [...beforeNodes, ...manifests]),
      ...manifests.filter((one) => !isSubscription(one)).map(ensuredIfNeeded),
    ],
    // A Subscription is treated alike wherever it is written, so that moving it between keys uninstalls nothing.
    subscriptions: [
      ...operators.map(({ key, namespace, operatorGroup, ...spec }) =>
        own(key, { ...SUBSCRIPTION, metadata: { name: spec.name, namespace }, spec: withoutEmpty(spec) }),
      ),
      ...[...beforeNodes, ...manifests].filter(isSubscription),
    ],
    metalLb: metalLb
      ? {
          address,
          configuration: metalLb.configuration.map((one) => own("ingress.address", one)),
          service: own("ingress.address", metalLb.service),
        }
      : undefined,
    certificate:
      certificate && privateKey ? own("ingress.certificate", certificateSecret(certificate, privateKey)) : undefined,
  };
}

type PlannedOperator = SubscriptionSettings & {
  readonly namespace: string;
  readonly key: string;
  readonly name: string;
};

function operatorsOf({ operators = {}, ingress }: GuestSettings): PlannedOperator[] {
  const listed = Object.entries(operators).map(([name, settings]) => ({
    ...settings,
    namespace: settings.namespace ?? (name === METALLB_PACKAGE ? USUAL_METALLB.namespace : GLOBAL_OPERATORS),
    name,
    key: `operators.${name}`,
  }));
  const needsMetalLb = ingress?.address && !(METALLB_PACKAGE in operators);
  return needsMetalLb ? [...listed, { ...USUAL_METALLB, name: METALLB_PACKAGE, key: "ingress.address" }] : listed;
}

function groupFor({
  name,
  namespace,
  operatorGroup,
}: PlannedOperator): NonNullable<SubscriptionSettings["operatorGroup"]> {
  return (
    operatorGroup ??
    (namespace === GLOBAL_OPERATORS ? "existing" : GLOBAL_PACKAGES.includes(name) ? "AllNamespaces" : "OwnNamespace")
  );
}

/** The namespace and the one OperatorGroup of each operator, unless the user's own manifests have them. */
function groundFor(operators: readonly PlannedOperator[], given: readonly PlannedObject[]): PlannedObject[] {
  const has = (kind: string, place: "name" | "namespace", namespace: string): boolean =>
    given.some(({ manifest }) => manifest.kind === kind && manifest.metadata[place] === namespace);
  return [...new Map(operators.map((operator) => [operator.namespace, operator])).values()].flatMap((operator) => {
    const { key, namespace } = operator;
    const objects: PlannedObject[] = [];
    if (namespace !== GLOBAL_OPERATORS && !has(NAMESPACE.kind, "name", namespace))
      objects.push({ key, mode: "ensured", manifest: { ...NAMESPACE, metadata: { name: namespace } } });
    if (groupFor(operator) === "existing" || has(OPERATOR_GROUP.kind, "namespace", namespace)) return objects;
    const spec = groupFor(operator) === "OwnNamespace" ? { targetNamespaces: [namespace] } : {};
    return [...objects, own(key, { ...OPERATOR_GROUP, metadata: { name: namespace, namespace }, spec })];
  });
}

function adminsOf({ access }: GuestSettings): PlannedObject | undefined {
  const apiGroup = "rbac.authorization.k8s.io";
  const { groups = [], users = [] } = access?.clusterAdmins ?? {};
  const subjects = Object.entries({ Group: groups, User: users }).flatMap(([kind, names]) =>
    [...new Set(names)].sort().map((name) => ({ apiGroup, kind, name })),
  );
  if (subjects.length === 0) return undefined;
  return own("access.clusterAdmins", {
    apiVersion: `${apiGroup}/v1`,
    kind: "ClusterRoleBinding",
    metadata: { name: "pulumi-hypershift-cluster-admins" },
    roleRef: { apiGroup, kind: "ClusterRole", name: "cluster-admin" },
    subjects,
  });
}

/** Refuses objects that would fight each other, or the control plane. */
export function validateGuest(settings: GuestSettings & { olmCatalogPlacement: string }, validator: Validator): void {
  if (!validator.valid("ingress", "access", "operators", "manifests", "manifestsBeforeNodes")) return;
  const objects = objectsIn(planGuest(settings));
  if (objects.length > MOST_OBJECTS)
    return validator.refuse(
      "manifests",
      `has over ${MOST_OBJECTS} objects. Let a tool such as Argo CD apply that many.`,
    );
  const keys = new Map<string, string>();
  for (const { key, manifest } of objects) {
    const subject = `the ${manifest.kind} ${qualifiedName(manifest.metadata)}`;
    const [first, instead] = [keys.get(identityOf(manifest)), insteadOf(manifest, settings.olmCatalogPlacement)];
    if (first)
      validator.refuse(key, `has ${subject}${first === key ? " twice" : `, as ${first} does`}. Keep one of them.`);
    if (instead)
      validator.refuse(key, `has ${subject}, which in a hosted cluster is the control plane's. Use ${instead}.`);
    keys.set(identityOf(manifest), key);
  }
  const operators = operatorsOf(settings);
  for (const operator of operators) {
    const first = operators.find(({ namespace }) => namespace === operator.namespace) ?? operator;
    if (operator.namespace === GLOBAL_OPERATORS && groupFor(operator) !== "existing")
      validator.refuse(
        `${operator.key}.operatorGroup`,
        `needs a namespace of its own, since ${GLOBAL_OPERATORS} has a group already. Set \`namespace\`.`,
      );
    else if (groupFor(first) !== groupFor(operator))
      validator.refuse(
        operator.key,
        `needs another OperatorGroup than ${first.key}, and a namespace may have only one. Give it its own namespace.`,
      );
  }
}
