import { X509Certificate } from "node:crypto";
import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import { clusterField, clusterList } from "../hypershift/hosted-cluster-api";
import { parseCidr } from "../input/addresses";
import { type Concern, refusedIfNew, warning } from "../input/concerns";
import { keyPairProblem } from "../input/key-pair";
import { listAt } from "../input/lists";
import { endpointsOf } from "./endpoint-concerns";
import { advertiseAddress, networksOf } from "./network-concerns";
import { namesIn, servedCertificates, validityConcerns } from "./served-certificates";
import type { ClusterSettings } from "./settings";

const NAMED_CERTIFICATES = "configuration.apiServer.servingCerts.namedCertificates";

/** With either annotation, the operator does not look for names that these certificates share with its own. */
const UNCHECKED_BY = [
  "hypershift.openshift.io/skip-kas-conflict-san-validation",
  "hypershift.openshift.io/disable-pki-reconciliation",
];

/** The names in the API's own certificates on every platform (HyperShift's `GetKASServerCertificatesSANs`). */
const BUILT_IN_NAMES = [
  ...["kubernetes", "openshift"].flatMap((service) =>
    ["", ".default", ".default.svc", ".default.svc.cluster.local"].map((suffix) => service + suffix),
  ),
  "kube-apiserver",
  "localhost",
  "127.0.0.1",
  "::1",
];

/** The certificates that the spec names, each with every name and address for which the API might serve it. */
function servedNames({ apiCertificates = {}, overrides }: ClusterSettings): { key: string; names: string[] }[] {
  if (clusterField(overrides, NAMED_CERTIFICATES) !== undefined) {
    const names = clusterList(overrides, NAMED_CERTIFICATES).flatMap((entry) => listAt(entry, "names").map(String));
    return [{ key: `overrides.${NAMED_CERTIFICATES}`, names }];
  }
  return Object.entries(apiCertificates).map(([name, { names = [], certificate }]) => {
    const leaf = new X509Certificate(certificate);
    const { subject = "" } = leaf;
    // Without `names`, the API serves a certificate for its common name too, unless that is an address.
    const commonNames = (subject.match(/(?<=^CN=).+/gm) ?? []).filter((value) => names.length === 0 && !isIP(value));
    return { key: `apiCertificates.${name}`, names: [...names, ...namesIn(leaf), ...commonNames] };
  });
}

function covers(pattern: string, name: string): boolean {
  if (isIP(pattern) && isIP(name)) return ipaddr.parse(pattern).toString() === ipaddr.parse(name).toString();
  const lowered = name.toLowerCase();
  return [lowered, lowered.replace(/^[^.]+\./, "*.")].includes(pattern.toLowerCase());
}

function conflicts(settings: ClusterSettings, ownNames: readonly string[]): Concern[] {
  const concern = UNCHECKED_BY.some((annotation) => annotation in (settings.annotations ?? {}))
    ? warning
    : refusedIfNew;
  return servedNames(settings).flatMap(({ key, names }) =>
    [...new Set(ownNames)]
      .filter((own) => names.some((pattern) => covers(pattern, own)))
      .map((own) =>
        concern(
          key,
          `covers ${own}, under which the cluster's nodes or pods reach the API. They trust only the cluster's own ` +
            "certificate there. Use a certificate for another name alone, and give that name as `kubeAPIServerDNSName`.",
        ),
      ),
  );
}

/**
 * Finds certificates that cover a name or address at which the platform publishes the API. If `overrides` replace
 * `services`, those names are not used, and `clusterConcerns` looks at the overriding ones instead.
 */
export function apiCertificateConcerns(settings: ClusterSettings, nodeFacingNames: readonly string[]): Concern[] {
  return settings.overrides?.services === undefined ? conflicts(settings, nodeFacingNames) : [];
}

function firstAddressOf(cidr: string): string {
  const bytes = parseCidr(cidr)[0].toByteArray();
  return ipaddr.fromByteArray([...bytes.slice(0, -1), (bytes.at(-1) ?? 0) | 1]).toString();
}

/** What is wrong with the API's certificates whatever the platform is. */
export function certificateConcerns(settings: ClusterSettings & { name?: string }): Concern[] {
  const { name, namespace, apiCertificates = {} } = settings;
  const published = endpointsOf(settings)
    .filter(({ service }) => service === "APIServer")
    .flatMap(({ address, hostname }) => address ?? hostname ?? []);
  const service = `kube-apiserver.${namespace}-${name}.svc`;
  const ownNames = [
    ...published,
    ...BUILT_IN_NAMES,
    ...(name ? [`api.${name}.hypershift.local`, service, `${service}.cluster.local`] : []),
    ...networksOf(settings, "serviceNetwork").map(({ cidr }) => firstAddressOf(cidr)),
    advertiseAddress(settings),
  ];
  const wrongKeys = Object.entries(apiCertificates).flatMap(([key, { certificate, privateKey }]) => {
    const problem = keyPairProblem(certificate, privateKey);
    return problem ? refusedIfNew(`apiCertificates.${key}`, problem) : [];
  });
  return [
    ...conflicts(settings, ownNames),
    ...wrongKeys,
    ...servedCertificates(settings).flatMap((one) => validityConcerns(one)),
  ];
}
