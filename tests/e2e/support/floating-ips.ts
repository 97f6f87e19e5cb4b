import { readFileSync } from "node:fs";
import { parse } from "yaml";

/** A request to the floating IPs of the sandbox's cloud. */
export const floatingIps = (site, init) => cloudRequest(site, "/network/v2.0/floatingips", init);

export async function cloudRequest(site, path, init) {
  const {
    auth_url,
    username: name,
    password,
  } = parse(readFileSync(site.layout.cloudsFile, "utf8")).clouds.sandbox.auth;
  const body = JSON.stringify({ auth: { identity: { password: { user: { name, password } } } } });
  const headers = {
    "x-auth-token": (await fetch(`${auth_url}/auth/tokens`, { method: "POST", body })).headers.get("x-subject-token"),
  };
  return (await fetch(new URL(path, auth_url), { headers, ...init })).json();
}
