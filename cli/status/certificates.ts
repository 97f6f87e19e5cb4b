import { X509Certificate } from "node:crypto";
import { type Finding, finding } from "../../components/diagnosis/finding";
import type { Reader } from "../../components/diagnosis/reader";
import { WARN_WITHIN_DAYS } from "../../components/hosted-cluster/served-certificates";
import type { LiveCluster } from "../../components/hypershift/hosted-cluster-api";
import { isPlainObject, valueAt } from "../../components/input/json";
import { type AnyObject, CONFIG_MAP, qualifiedName, SECRET, secretText } from "../../components/kubernetes/objects";
import { hasStatus } from "../../components/run/http";
import { STACK_LABEL } from "../../components/run/mark";
import type { DeclaredCluster } from "./declared";

const DAY_MS = 24 * 3600 * 1000;

/** Up to this many namespaces are listed one by one, as the read-only role requires for Secrets. */
const MOST_NAMESPACES = 10;

/** Across all namespaces, these queries leave out the hundreds of objects that each control plane has. */
const NARROWED = { Secret: "?fieldSelector=type%3Dkubernetes.io%2Ftls", ConfigMap: `?labelSelector=${STACK_LABEL}` };

type HolderKind = keyof typeof NARROWED;

/** Where a certificate that a cluster uses is kept. */
interface Source {
  readonly purpose: string;
  readonly kind: HolderKind;
  readonly name: string;
  /** The entry of a Secret. In a ConfigMap, every entry counts. */
  readonly entry?: "tls.crt" | "kubeconfig";
}

/** The Secrets and ConfigMaps that were read, by kind, namespace and name. */
export type Holders = ReadonlyMap<string, AnyObject>;

export interface Certificate {
  readonly purpose: string;
  /** The Secret, the ConfigMap or the key of the stack file that holds it. */
  readonly source: string;
  /** Absent if it could not be read. */
  readonly expires?: string;
  readonly daysLeft?: number;
}

function sourcesOf({ spec, status }: LiveCluster): Source[] {
  const { apiServer, proxy, oauth, authentication } = spec?.configuration ?? {};
  const secret = (purpose: string, name: string | undefined, entry: Source["entry"]): Source[] =>
    name ? [{ purpose, kind: "Secret", name, entry }] : [];
  const bundle = (purpose: string, name: unknown): Source[] =>
    typeof name === "string" && name ? [{ purpose, kind: "ConfigMap", name }] : [];
  return [
    ...(apiServer?.servingCerts?.namedCertificates ?? []).flatMap(({ servingCertificate }) =>
      secret("API", servingCertificate?.name, "tls.crt"),
    ),
    ...secret("kubeconfig", status?.kubeconfig?.name, "kubeconfig"),
    ...bundle("trust bundle", spec?.additionalTrustBundle?.name),
    ...bundle("proxy CA", proxy?.trustedCA?.name),
    ...bundle("client CA", valueAt(apiServer, "clientCA.name")),
    ...bundle("registry CA", valueAt(spec, "configuration.image.additionalTrustedCA.name")),
    ...(authentication?.oidcProviders ?? []).flatMap(({ issuer }) =>
      bundle("OIDC CA", issuer?.issuerCertificateAuthority?.name),
    ),
    // A provider keeps its settings under the name of its type, such as `ldap`.
    ...(oauth?.identityProviders ?? [])
      .flatMap((provider) => Object.values(provider).filter(isPlainObject))
      .flatMap((settings) => bundle("identity provider CA", valueAt(settings, "ca.name"))),
  ];
}

async function readKind(reader: Reader, clusters: readonly LiveCluster[], kind: HolderKind): Promise<AnyObject[]> {
  const collection = kind === "Secret" ? SECRET : CONFIG_MAP;
  const namespacesWith = (counts: (source: Source) => boolean): (string | undefined)[] => {
    const users = clusters.filter((cluster) => sourcesOf(cluster).some((one) => one.kind === kind && counts(one)));
    return [...new Set(users.map(({ metadata }) => metadata.namespace))];
  };
  const listEach = async (namespaces: readonly (string | undefined)[]): Promise<AnyObject[]> => {
    const lists = await Promise.all(namespaces.map((namespace) => reader.list({ ...collection, namespace })));
    return lists.flatMap((list) => list ?? []);
  };
  const all = namespacesWith(() => true);
  if (all.length <= MOST_NAMESPACES) return listEach(all);
  reader.notes.add(
    `The clusters are in more than ${MOST_NAMESPACES} namespaces, so some certificates are not read. Name one cluster to see all of its own.`,
  );
  try {
    return await reader.api.list(collection, NARROWED[kind]);
  } catch (error) {
    // Every cluster has a kubeconfig, so reading those too would take a request for each namespace of the fleet.
    if (hasStatus(error, 403)) return listEach(namespacesWith(({ entry }) => entry !== "kubeconfig"));
    reader.couldNotRead(collection, error);
    return [];
  }
}

/** Reads the objects that hold these clusters' certificates, with as few requests as this identity's rights allow. */
export async function readHolders(reader: Reader, clusters: readonly LiveCluster[]): Promise<Holders> {
  const read = async (kind: HolderKind): Promise<[string, AnyObject][]> =>
    (await readKind(reader, clusters, kind)).map((object) => [`${kind} ${qualifiedName(object.metadata)}`, object]);
  return new Map((await Promise.all([read("Secret"), read("ConfigMap")])).flat());
}

/** A fleet's clusters often share a bundle of many certificates, which is parsed only once. */
const expiries = new Map<string, number>();

/** When each certificate of a PEM text ends. One that cannot be parsed is left out. */
function expiriesIn(text: string): number[] {
  return (text.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? []).flatMap((pem) => {
    try {
      if (!expiries.has(pem)) expiries.set(pem, Date.parse(new X509Certificate(pem).validTo));
    } catch {
      return [];
    }
    return expiries.get(pem) ?? [];
  });
}

/** A chain ends with its first certificate, which is the server's own. A bundle is due when any of its members is. */
function expiryAt({ entry }: Source, holder: AnyObject): number | undefined {
  if (!entry) return expiriesIn(Object.values(holder.data ?? {}).join("\n")).sort((a, b) => a - b)[0];
  const text = secretText(holder, entry) ?? "";
  if (entry === "tls.crt") return expiriesIn(text)[0];
  return expiriesIn(Buffer.from(/client-certificate-data: *(\S+)/.exec(text)?.[1] ?? "", "base64").toString())[0];
}

/** The certificates of one cluster. The one that ends first comes first. */
export function certificatesOf(
  cluster: LiveCluster,
  holders: Holders,
  declared: DeclaredCluster | undefined,
  now: number,
): Certificate[] {
  const dated = (purpose: string, source: string, expiry: number | undefined): Certificate =>
    expiry === undefined
      ? { purpose, source }
      : { purpose, source, expires: new Date(expiry).toISOString(), daysLeft: Math.floor((expiry - now) / DAY_MS) };
  const live = sourcesOf(cluster).flatMap((source) => {
    const place = `${source.kind} ${qualifiedName({ namespace: cluster.metadata.namespace, name: source.name })}`;
    const holder = holders.get(place);
    const expiry = holder && expiryAt(source, holder);
    // A kubeconfig may sign in with a token, and then has no certificate that could end.
    return holder && !expiry && source.entry === "kubeconfig" ? [] : [dated(source.purpose, place, expiry)];
  });
  const ingress = declared?.ingressCertificate;
  const key = `clusters.${declared?.key}.ingress.certificate`;
  return [...live, ...(ingress ? [dated("ingress", key, expiriesIn(ingress.text ?? "")[0])] : [])].sort(
    (a, b) => (a.daysLeft ?? Number.MAX_VALUE) - (b.daysLeft ?? Number.MAX_VALUE),
  );
}

export function isNearItsEnd({ daysLeft }: Certificate): boolean {
  return daysLeft !== undefined && daysLeft < WARN_WITHIN_DAYS;
}

/** Only a served certificate that has expired is a fault. An old member of a bundle may have no user left. */
export function certificateFindings(certificates: readonly Certificate[]): Finding[] {
  const noteworthy = certificates.filter((one) => isNearItsEnd(one) || !one.expires);
  return noteworthy.map(({ purpose, source, expires, daysLeft = 0 }) => {
    if (!expires) return finding("info", `certificate (${purpose})`, `could not be read from ${source}`);
    const level = daysLeft < 0 && ["API", "ingress"].includes(purpose) ? "fault" : "warning";
    const end = `${daysLeft < 0 ? "expired" : "expires"} on ${expires.slice(0, 10)}`;
    return finding(level, `certificate (${purpose})`, `${end}. It is in ${source}`);
  });
}
