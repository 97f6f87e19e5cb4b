import { existsSync } from "node:fs";
import { homedir, userInfo } from "node:os";
import { dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { normalizeCertificates } from "../../components/input/credentials";
import { parseYaml, readText, resolvePath } from "../../components/input/files";
import { Invalid, messageOf } from "../../components/input/invalid";
import { deepMerge, isPlainObject, type JsonObject, mapValues, valueAt } from "../../components/input/json";
import { UNREADABLE_SECRET } from "../../components/input/schema";

export type CloudAuth = Readonly<Partial<Record<string, string>>>;

/** The keys that say where a cloud's entry is. */
export interface CredentialSettings {
  readonly cloud: string;
  readonly cloudsFile?: string;
  readonly cloudsYaml?: string;
  readonly caCert?: string;
}

/** One entry of a clouds.yaml. */
export interface Cloud {
  readonly name: string;
  readonly entry: JsonObject;
  readonly auth: CloudAuth;
  /** The content of the CA file, never its path. */
  readonly caCert?: string;
  /** Whether the stack's config gives the credentials. If not, they are those of whoever runs the stack. */
  readonly fromStack: boolean;
}

const USUAL_FOLDERS = [".", "~/.config/openstack", "/etc/openstack"];

function findFile(base: string, folders: string[], preferred?: string): string | undefined {
  const candidates = folders.flatMap((folder) =>
    ["yaml", "yml", "json"].map((ending) => join(folder, `${base}.${ending}`)),
  );
  return [preferred ?? [], candidates].flat().filter(Boolean).map(resolvePath).find(existsSync);
}

/**
 * The home folder as the provider sees it. Go's `user.Current` prefers the account's entry to HOME, and the two often
 * differ in a container.
 */
function accountHome(): string {
  try {
    return userInfo().homedir;
  } catch {
    return homedir();
  }
}

function findAsProvider(base: string, folders: string[], preferred?: string): string | undefined {
  const places = folders.map((folder) => (folder === "." ? process.cwd() : folder.replace(/^~/, accountHome)));
  const candidates = ["yaml", "yml"].flatMap((ending) => places.map((folder) => join(folder, `${base}.${ending}`)));
  return [base === "clouds" && preferred ? preferred : [], candidates].flat().map(resolvePath).find(existsSync);
}

/** The `openstack` command reads YAML 1.1, in which these words are booleans too. */
function asBoolean(value: unknown): unknown {
  if (typeof value !== "string") return value;
  return /^(yes|on|true)$/i.test(value) || (/^(no|off|false)$/i.test(value) ? false : value);
}

function entriesOf(text: string, name: string, root = "clouds"): Map<string, JsonObject> {
  const entries = valueAt(parseYaml(text, name), root);
  // Read again with every scalar as text, or a password such as 0123 would become a number.
  const asText = valueAt(parseYaml(text, name, "failsafe"), root) as Record<string, JsonObject>;
  if (!isPlainObject(entries))
    throw new Invalid(`${name} has no \`${root}:\` map. Give a clouds.yaml, not an openrc script.`);
  const clouds = Object.entries(entries).filter((pair): pair is [string, JsonObject] => isPlainObject(pair[1]));
  const withTextAuth = (cloud: string, entry: JsonObject): JsonObject => {
    const auth =
      isPlainObject(entry.auth) &&
      mapValues(entry.auth, (value, key) => (value === null ? null : valueAt(asText[cloud]?.auth, key)));
    return deepMerge(entry, {
      auth: auth || undefined,
      verify: asBoolean(entry.verify),
      insecure: asBoolean(entry.insecure),
    });
  };
  return new Map(clouds.map(([cloud, entry]) => [cloud, withTextAuth(cloud, entry)]));
}

/** The entries of the caller's own clouds.yaml, if there is one. */
export function cloudNames(): string[] {
  const file = findFile("clouds", USUAL_FOLDERS, process.env.OS_CLIENT_CONFIG_FILE);
  return file ? [...entriesOf(readText(file), file).keys()] : [];
}

function readEntry({ cloud, cloudsFile, cloudsYaml }: CredentialSettings, find = findFile): JsonObject {
  const file = cloudsYaml
    ? "cloudsYaml"
    : (cloudsFile ?? find("clouds", USUAL_FOLDERS, process.env.OS_CLIENT_CONFIG_FILE));
  if (!file)
    throw new Invalid(
      `no clouds.yaml is in ${USUAL_FOLDERS.join(", ")} or at OS_CLIENT_CONFIG_FILE. Put one there, or set this key.`,
    );
  const entries = entriesOf(cloudsYaml ?? readText(file), file);
  const entry = entries.get(cloud);
  if (!entry)
    throw new Invalid(`${file} has no cloud "${cloud}". Name one of: ${[...entries.keys()].join(", ")}.`, "cloud");
  if (cloudsYaml) return entry;

  const folders = cloudsFile ? [dirname(cloudsFile)] : USUAL_FOLDERS;
  const secureFile = find("secure", folders, cloudsFile ? undefined : process.env.OS_CLIENT_SECURE_FILE);
  const profileFile = entry.profile ? find("clouds-public", folders) : undefined;
  const profile =
    profileFile && entriesOf(readText(profileFile), profileFile, "public-clouds").get(String(entry.profile));
  const withProfile = profile ? deepMerge(profile, { ...entry, profile: null }) : entry;
  return deepMerge(withProfile, secureFile ? entriesOf(readText(secureFile), secureFile).get(cloud) : undefined);
}

/** Reads one cloud as the `openstack` command would, except that no `OS_*` variable adds to it. */
export function readCloud(settings: CredentialSettings): Cloud {
  const { cloud: name, cloudsFile, cloudsYaml } = settings;
  const fromStack = Boolean(cloudsFile ?? cloudsYaml);
  if (cloudsYaml === UNREADABLE_SECRET) return { name, fromStack, entry: { auth: UNREADABLE_SECRET }, auth: {} };

  const { cacert, ...entry } = readEntry(settings);
  const auth = (isPlainObject(entry.auth) ? entry.auth : {}) as CloudAuth;
  if (!auth.auth_url || !URL.canParse(auth.auth_url))
    throw new Invalid(`the cloud "${name}" has no valid auth.auth_url. Add it.`, "cloud");
  if (!auth.password && !auth.application_credential_secret && !auth.token) {
    const authType = unsupportedAuthType(entry);
    throw new Invalid(
      authType
        ? `the cloud "${name}" has auth_type ${authType}, with which neither the provider nor a cluster can sign in. ` +
            "Name an entry with an application credential, here and in any openstack.clusterCredentials."
        : `the cloud "${name}" has no password or application credential. Add one there, or in secure.yaml.`,
      "cloud",
    );
  }
  return {
    name,
    fromStack,
    entry,
    auth,
    caCert: settings.caCert ?? (cacert ? readCaCert(name, String(cacert)) : undefined),
  };
}

function readCaCert(cloud: string, file: string): string {
  try {
    return normalizeCertificates(readText(file));
  } catch (error) {
    throw new Invalid(`the \`cacert\` of the cloud "${cloud}": ${messageOf(error)}`, "cloud");
  }
}

/**
 * Why the provider, which is given only the cloud's name, would not find the entry that `readCloud` found. It follows
 * openstack/clientconfig of gophercloud/utils.
 */
export function unseenByProvider({ name, entry, fromStack }: Cloud): string | undefined {
  if (fromStack) return undefined;
  const fix = "Set `cloudsFile`, with which the stack hands the credentials to the provider.";
  if (entry.profile)
    return `the OpenStack provider needs the profile "${String(entry.profile)}" in a clouds-public.yaml. Put it there, or remove \`profile\`.`;
  try {
    if (isDeepStrictEqual(readEntry({ cloud: name }, findAsProvider).auth, entry.auth)) return undefined;
  } catch (error) {
    if (!(error instanceof Invalid)) throw error;
  }
  return (
    `the OpenStack provider would not find these credentials for "${name}": it reads neither .json files nor ` +
    `OS_CLIENT_SECURE_FILE, prefers any .yaml file to a .yml, and takes ${accountHome()} for ~ whatever HOME says. ${fix}`
  );
}

/** Warns of an `auth` that the checks and the `openstack` command accept, but the provider's gophercloud does not. */
export function misreadByProvider({ name, auth, fromStack }: Cloud): string | undefined {
  if (!auth.password || auth.token || auth.application_credential_secret) return undefined;
  const userDomainId = auth.user_domain_id ?? auth.domain_id;
  const userDomainName = auth.user_domain_name ?? auth.domain_name;
  const fixes = [
    auth.user_id && (auth.username || userDomainId || userDomainName) && "remove `user_id`, and give `username`",
    !auth.user_id && userDomainId && userDomainName && "give the user's domain by id or by name, not both",
    // Credentials from the stack's config are passed as provider settings, which already covers `tenant_*`.
    !fromStack &&
      (auth.tenant_id || auth.tenant_name) &&
      !(auth.project_id || auth.project_name) &&
      "write `project_` for `tenant_`",
    fromStack &&
      auth.default_domain &&
      !auth.user_id &&
      !userDomainId &&
      !userDomainName &&
      "give `domain_id` in place of `default_domain`",
  ].filter(Boolean);
  if (fixes.length === 0) return undefined;
  return `the OpenStack provider may not be able to sign in to "${name}". In its auth, ${fixes.join("; ")}.`;
}

/** The provider and the `openstack` command merge a region's `values` into the entry. Checks and clusters do not. */
export function ignoredRegionValues(cloud: Cloud): string | undefined {
  const { regions } = cloud.entry;
  const region = Array.isArray(regions) && regions.find((one) => valueAt(one, "name") === regionOf(cloud));
  if (!valueAt(region, "values")) return undefined;
  return `the cloud "${cloud.name}" has \`values\` for its region, which neither the checks nor a cluster's controllers read. Move them into the entry itself.`;
}

/** The entry's `auth_type`, if it is one that only the `openstack` command has, such as single sign-on. */
export function unsupportedAuthType({ auth_type: type }: JsonObject): string | undefined {
  return type && !/^(v[23])?(password|token|applicationcredential)$/.test(String(type)) ? String(type) : undefined;
}

export function regionOf({ entry }: Cloud): string {
  const [first] = Array.isArray(entry.regions) ? entry.regions : [];
  return String(entry.region_name ?? valueAt(first, "name") ?? first ?? "");
}

export function interfaceOf({ entry }: Cloud): string {
  return String(entry.interface ?? entry.endpoint_type ?? "public").replace(/URL$/, "");
}

export function skipsTlsCheck({ entry }: Cloud): boolean {
  return entry.verify === false || entry.insecure === true;
}
