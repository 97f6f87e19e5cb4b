import { type Concern, warning } from "../input/concerns";
import { readable } from "../input/fields";
import { isPlainObject, valueAt } from "../input/json";
import { type Mirror, repositoriesOf } from "./mirror";
import { pathBelow, registryOf } from "./sources";

/** What a pull secret has logins for: registries, or paths in them. Docker's old form is a URL. */
function loginsIn(pullSecret: string): string[] {
  try {
    const auths = valueAt(JSON.parse(pullSecret), "auths");
    return Object.keys(isPlainObject(auths) ? auths : {}).map((name) =>
      name.replace(/^https?:\/\//, "").replace(/(\/v[12])?\/?$/, ""),
    );
  } catch {
    return [];
  }
}

/** The mirror's registries for which a pull secret has no login. */
export function lackingLogins(mirror: Mirror, pullSecret: string): string[] {
  const logins = loginsIn(pullSecret);
  const lacking = repositoriesOf(mirror).filter((one) => logins.every((login) => pathBelow(login, one) === undefined));
  return [...new Set(lacking.map(registryOf))].sort();
}

/** Only a warning, since a mirror may let anybody pull. A secret that cannot be read here gives none. */
export function loginConcerns(mirror: Mirror | undefined, pullSecret: unknown): Concern[] {
  const text = readable(pullSecret);
  const lacking = mirror && text ? lackingLogins(mirror, text) : [];
  return lacking.map((registry) =>
    warning(
      "pullSecret",
      `has no login for the mirror ${registry}. Unless anybody may pull from it, add one with ` +
        `\`podman login --authfile <pull secret file> ${registry}\`.`,
    ),
  );
}
