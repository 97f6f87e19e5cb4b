import { stringify } from "yaml";
import { type Concern, refusedIfNew, warning } from "../../components/input/concerns";
import { parseYaml } from "../../components/input/files";
import { isPlainObject, type JsonObject, valueAt } from "../../components/input/json";
import { type Cloud, type CloudAuth, regionOf, skipsTlsCheck, unsupportedAuthType } from "./clouds";

// A cluster's controllers read their clouds.yaml with gophercloud, which understands less than the `openstack` command.
// See pkg/scope/provider.go of cluster-api-provider-openstack, and openstack/clientconfig of gophercloud/utils.

export const CLUSTER_CLOUD_NAME = "openstack";
export const CLOUDS_ENTRY = "clouds.yaml";

const FIX =
  "Give the cluster an entry with an application credential, in openstack.clusterCredentials or in its own `credentials`.";

/** Rewrites `auth` for gophercloud, which knows no `tenant_*` and refuses a user that is named in two ways. */
function clusterAuth(given: CloudAuth): CloudAuth {
  const { tenant_id, tenant_name, ...auth }: Partial<Record<string, string>> = given;
  if (!auth.project_id && !auth.project_name) Object.assign(auth, { project_id: tenant_id, project_name: tenant_name });
  if (auth.application_credential_secret) delete auth.password;
  if (auth.user_id) {
    // The domain that the user and the project share is deleted below, so the project gets its own copy.
    auth.project_domain_id ??= auth.project_domain_name ? undefined : (auth.domain_id ?? auth.default_domain);
    auth.project_domain_name ??= auth.domain_name;
    for (const key of ["username", "user_domain_id", "user_domain_name", "domain_id", "domain_name", "default_domain"])
      delete auth[key];
  }
  if ((auth.user_domain_id ?? auth.domain_id) && (auth.user_domain_name ?? auth.domain_name)) {
    // gophercloud copies the shared domain to the user, even if the user's domain then has both an id and a name.
    for (const of of ["user", "project"]) {
      if (auth[`${of}_domain_id`] || auth[`${of}_domain_name`]) continue;
      Object.assign(auth, { [`${of}_domain_id`]: auth.domain_id, [`${of}_domain_name`]: auth.domain_name });
    }
    delete auth.domain_id;
    delete auth.domain_name;
  }
  if (auth.user_domain_id) delete auth.user_domain_name;
  return auth;
}

/** The entry as a cluster's controllers read it, without the keys that name files on the deployer's machine. */
function clusterEntry(cloud: Cloud): JsonObject {
  const { cert, key, profile, ...entry } = cloud.entry;
  return {
    ...entry,
    ...(isPlainObject(entry.auth) && { auth: clusterAuth(cloud.auth) }),
    ...(regionOf(cloud) && { region_name: regionOf(cloud) }),
    ...(skipsTlsCheck(cloud) && { verify: false }),
  };
}

function cloudsText(entry: JsonObject): string {
  return stringify({ clouds: { [CLUSTER_CLOUD_NAME]: entry } }, { version: "1.1", sortMapEntries: true, lineWidth: 0 });
}

/** The clusters of a fleet mostly share one account, whose YAML is then written once. */
const texts = new WeakMap<Cloud, string>();

/** The content of a cluster's Secret: this one cloud, under the name that the CLI gives it. */
export function credentialsData(cloud: Cloud): Record<string, string> {
  const text = texts.get(cloud) ?? cloudsText(clusterEntry(cloud));
  texts.set(cloud, text);
  return { [CLOUDS_ENTRY]: text, ...(cloud.caCert && { cacert: cloud.caCert }) };
}

/**
 * Keeps an inferred region out of a running cluster's Secret. Controllers that have no `region_name` use the catalog's
 * first region. That need not be the first of `regions`, and in another region they would lose their machines.
 */
export function keptCredentials(
  cloud: Cloud,
  liveText: string | undefined,
  warn: (message: string) => void,
): Record<string, string> | undefined {
  if (!liveText || cloud.entry.region_name || !regionOf(cloud)) return undefined;
  const live = valueAt(parseYaml(liveText, "the cluster's clouds.yaml"), "clouds");
  if (isPlainObject(live) && Object.values(live).some((entry) => valueAt(entry, "region_name"))) return undefined;
  warn(
    `its controllers ignore the \`regions\` of the cloud "${cloud.name}", and use the first region in the catalog. ` +
      `If its machines are in ${regionOf(cloud)}, add \`region_name: ${regionOf(cloud)}\` to that entry.`,
  );
  return { [CLOUDS_ENTRY]: cloudsText({ ...clusterEntry(cloud), region_name: undefined }) };
}

/** Warns of an entry that names no domain. The checks assume the default domain, but a cluster's controllers do not. */
export function missingDomain({ name, auth }: Cloud): string | undefined {
  if (!auth.password || auth.application_credential_secret) return undefined;
  const needed = [auth.user_id ? [] : "user", (auth.project_id ?? auth.tenant_id) ? [] : "project"].flat();
  const lacking = needed.filter((of) =>
    [`${of}_domain_id`, `${of}_domain_name`, "domain_id", "domain_name", "default_domain"].every((key) => !auth[key]),
  );
  if (lacking.length === 0) return undefined;
  const keys = lacking.map((of) => `\`${of}_domain_name: Default\``).join(" and ");
  return `the cloud "${name}" names no domain, and the cluster's controllers cannot sign in without. Add ${keys} to its auth.`;
}

/** Concerns for an entry that works for the deployer but not for a cluster. Their keys are relative to the cluster. */
export function credentialsConcerns({ name, entry, auth }: Cloud): Concern[] {
  const concerns: Concern[] = [];
  const refuse = (what: string): number =>
    concerns.push(refusedIfNew("credentials", `the cloud "${name}" ${what}. ${FIX}`));
  const authType = unsupportedAuthType(entry);
  if (authType) refuse(`has auth_type ${authType}, with which a cluster's controllers cannot sign in`);
  else if (auth.token) refuse("signs in with a token, which expires within hours and cannot be renewed");
  else if (auth.passcode) refuse("signs in with a one-time passcode, which a cluster's controllers do not have");
  if (auth.trust_id) refuse("is scoped by a trust_id, which a cluster's machine controller ignores");
  if (entry.cert || entry.key)
    refuse("has a client certificate in `cert` and `key`. Those files are on this machine, and a cluster gets none");
  if (typeof entry.verify === "string") {
    const message = `the cloud "${name}" has a \`verify\` that is neither true nor false, which a cluster's controllers cannot read. Put a CA file in \`cacert\`.`;
    concerns.push(refusedIfNew("credentials", message));
  }
  const overrides = Object.keys(entry).filter((key) => key.endsWith("_endpoint_override"));
  if (overrides.length > 0) {
    const message = `a cluster's controllers ignore ${overrides.join(", ")} of the cloud "${name}". Make sure that the management cluster reaches the catalog's addresses, or set openstack.clusterCredentials.`;
    concerns.push(warning("credentials", message));
  }
  return concerns;
}
