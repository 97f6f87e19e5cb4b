import { X509Certificate } from "node:crypto";
import { isIP } from "node:net";
import { appsDomain } from "../hypershift/names";
import { type Concern, refusedIfNew, warning } from "../input/concerns";
import type { ClusterSettings } from "./settings";

// What the API's and the router's certificates have in common: each must cover its names, and each expires.

export interface ServedCertificate {
  /** Its key, below the cluster. */
  readonly key: string;
  readonly chain: string;
  /** The names that it must cover. */
  readonly names: readonly string[];
}

const DAY_MS = 24 * 3600 * 1000;
export const WARN_WITHIN_DAYS = 30;

export const INGRESS_CERTIFICATE_KEY = "ingress.certificate";

export function servedCertificates(settings: ClusterSettings & { name?: string }): ServedCertificate[] {
  const { name, baseDomain, ingress, apiCertificates = {} } = settings;
  // The domain is unknown if the operator chooses it, or if it is an output, for which the settings have a stand-in.
  const names = name && baseDomain && !baseDomain.endsWith(".invalid") ? [`*.${appsDomain(name, settings)}`] : [];
  return [
    ...Object.entries(apiCertificates).map(([at, one]) => ({
      key: `apiCertificates.${at}`,
      chain: one.certificate,
      names: one.names ?? [],
    })),
    ...(ingress?.certificate ? [{ key: INGRESS_CERTIFICATE_KEY, chain: ingress.certificate, names }] : []),
  ];
}

/** The DNS names and addresses that a certificate holds, in lower case. */
export function namesIn({ subjectAltName = "" }: X509Certificate): string[] {
  return [...subjectAltName.matchAll(/(?:^|, )(?:DNS|IP Address):([^,]+)/g)].map(([, name = ""]) => name.toLowerCase());
}

function expiryOf({ validTo }: X509Certificate): string {
  return new Date(validTo).toISOString().slice(0, 10);
}

export function describeCertificate({ chain }: ServedCertificate): string {
  const leaf = new X509Certificate(chain);
  return `covers ${namesIn(leaf).join(", ") || "no name"}, and expires on ${expiryOf(leaf)}`;
}

/** Here `refusedIfNew` means that the certificate itself is new or changed, so that one expiry does not block a fleet. */
export function validityConcerns({ key, chain, names }: ServedCertificate, now = Date.now()): Concern[] {
  const leaf = new X509Certificate(chain);
  const covers = (name: string): unknown =>
    isIP(name)
      ? leaf.checkIP(name)
      : namesIn(leaf).includes(name.toLowerCase()) ||
        (!name.includes("*") && leaf.checkHost(name, { subject: "never" }));
  const uncovered = names.filter((name) => !covers(name));
  const days = (Date.parse(leaf.validTo) - now) / DAY_MS;
  return [
    uncovered.length > 0 &&
      refusedIfNew(
        key,
        `does not cover ${uncovered.join(", ")}, only ${namesIn(leaf).join(", ") || "no name"}. Give a certificate that does.`,
      ),
    days < 0 && refusedIfNew(key, `expired on ${expiryOf(leaf)}. Give a new one.`),
    days >= 0 &&
      days < WARN_WITHIN_DAYS &&
      warning(key, `expires on ${expiryOf(leaf)}, in under ${WARN_WITHIN_DAYS} days. Renew it.`),
  ].filter((concern) => concern !== false);
}
