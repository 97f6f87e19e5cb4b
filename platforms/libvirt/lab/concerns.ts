import { reservedRangeConcerns } from "../../../components/hosted-cluster/network-concerns";
import { below, type Concern, refusedIfNew } from "../../../components/input/concerns";
import { readable } from "../../../components/input/fields";
import { isPlainObject, valueAt } from "../../../components/input/json";
import type { LabSettings } from "./settings";

// The installer validates little before it makes the image. The assisted service on the first master validates the
// rest, and a refusal there shows only as an installation that never starts.

export interface LabInputs {
  /** The key of the lab's own settings. */
  readonly key: string;
  readonly lab: LabSettings;
  /** The cluster's name. */
  readonly name: string;
  readonly subnet: { readonly key: string; readonly cidr: string };
  /** Outputs, and `secure:` values that cannot be read here, are skipped. */
  readonly credentials: { readonly pullSecret?: unknown; readonly sshKey?: unknown };
}

const SERVICE_PREFIXES = { widest: 12, narrowest: 25 };
const LONGEST_APPS_DOMAIN = 191;
const SSH_KEY_START = /^(ssh-(rsa|ed25519|dss)|ecdsa-sha2-nistp(256|384|521)) \S+( |$)/;

function prefixOf(cidr: string): number {
  return Number(cidr.split("/")[1]);
}

function networkConcerns({ networking }: LabSettings): Concern[] {
  const { clusterNetwork, serviceNetwork } = networking;
  const concerns = Object.entries({ clusterNetwork, serviceNetwork }).flatMap(([key, cidr]) =>
    reservedRangeConcerns(key, cidr),
  );
  const { widest, narrowest } = SERVICE_PREFIXES;
  if (prefixOf(serviceNetwork) < widest || prefixOf(serviceNetwork) > narrowest) {
    const message = `the installer takes only a /${widest} to a /${narrowest}, and this is ${serviceNetwork}. A /16 is usual.`;
    concerns.push(refusedIfNew("serviceNetwork", message));
  }
  return below("networking", concerns);
}

function domainProblem(name: string, baseDomain: string): string | undefined {
  const [address] = /(\d+\.){3}\d+/.exec(baseDomain) ?? [];
  if (address) {
    const withHyphens = baseDomain.replace(address, address.replaceAll(".", "-"));
    return `the installer refuses a domain with an address in it. Write the address with hyphens, which nip.io reads too: ${withHyphens}.`;
  }
  if (/(^|\.).$/.test(baseDomain)) return "the installer refuses a last part of one character. Choose another domain.";
  if (`apps.${name}.${baseDomain}`.length > LONGEST_APPS_DOMAIN)
    return `the installer refuses an \`apps.<name>.<baseDomain>\` of over ${LONGEST_APPS_DOMAIN} characters. Shorten it.`;
  return undefined;
}

function isUsableLogin(login: unknown): boolean {
  const auth = valueAt(login, "auth");
  if (auth === undefined) return valueAt(login, "credsStore") !== undefined;
  if (typeof auth !== "string") return false;
  const decoded = Buffer.from(auth, "base64");
  return auth === "" || (decoded.includes(":") && decoded.toString("base64") === auth.replace(/[\r\n]/g, ""));
}

function credentialConcerns({ pullSecret, sshKey }: LabInputs["credentials"]): Concern[] {
  const concerns: Concern[] = [];
  const logins = valueAt(JSON.parse(readable(pullSecret) ?? "{}"), "auths");
  const unusable = Object.entries(isPlainObject(logins) ? logins : {}).filter(([, login]) => !isUsableLogin(login));
  if (unusable.length > 0) {
    const registries = unusable.map(([registry]) => registry).join(", ");
    const message = `the lab's installer needs an \`auth\` for ${registries}: \`<user>:<password>\` in base64. Add it, or remove that entry.`;
    concerns.push(refusedIfNew("pullSecret", message));
  }
  const keys = readable(sshKey)?.trim().split("\n") ?? [];
  if (!keys.every((key) => SSH_KEY_START.test(key))) {
    const message =
      "the lab's installer takes only RSA, ECDSA and Ed25519 keys, each with one space after its type, and neither " +
      "a security key (sk-) nor a certificate. Give another key.";
    concerns.push(refusedIfNew("sshKey", message));
  }
  return concerns;
}

/** What would keep the agent-based installer from installing this lab. */
export function labConcerns({ key, lab, name, subnet, credentials }: LabInputs): Concern[] {
  const problem = domainProblem(name, lab.baseDomain);
  const concerns = [
    ...below(key, [...networkConcerns(lab), ...(problem ? [refusedIfNew("baseDomain", problem)] : [])]),
    ...reservedRangeConcerns(subnet.key, subnet.cidr),
    ...credentialConcerns(credentials),
  ];
  // A stack that only prepares its host works with any of these values, so they are only warnings.
  return lab.install ? concerns : concerns.map((concern) => ({ ...concern, refusedIfNew: false }));
}
