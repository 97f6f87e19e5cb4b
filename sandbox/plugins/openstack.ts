import { readFileSync, statSync } from "node:fs";
import { parse } from "yaml";
import { type JsonObject, valueAt } from "../common/json";
import { HttpError, unlessMissing } from "../common/kubernetes";
import { servePlugin, type StandInType } from "./serve";

/** A plugin written in TypeScript is not given the provider's settings, so this one always uses the sandbox's cloud. */
async function call(method: string, path: string, body?: object): Promise<JsonObject> {
  const clouds: unknown = parse(readFileSync(process.env.SANDBOX_CLOUDS_FILE ?? "", "utf8"));
  const auth = valueAt(clouds, "clouds.sandbox.auth") as Partial<Record<string, string>>;
  const user = { name: auth.username, password: auth.password, domain: { name: auth.user_domain_name } };
  const { origin } = new URL(auth.auth_url ?? "");
  const session = await fetch(`${origin}/v3/auth/tokens`, {
    method: "POST",
    body: JSON.stringify({ auth: { identity: { methods: ["password"], password: { user } } } }),
  });
  const headers = { "x-auth-token": session.headers.get("x-subject-token") ?? "" };
  const response = session.ok ? await fetch(origin + path, { method, headers, body: JSON.stringify(body) }) : session;
  if (!response.ok)
    throw new HttpError(response.status, `${method} ${path}: ${response.status} ${response.statusText}`);
  return (await response.json()) as JsonObject;
}

/** The server keeps the inputs as they are sent. A record's id is `<zone>/<record>`, as with the real provider. */
function restType(
  collection: (zone?: string) => string,
  replacedBy: string[],
  check?: (inputs: JsonObject) => void,
): StandInType<JsonObject> {
  const path = (id: string): string => `${collection(id.split("/")[0])}/${id.split("/").at(-1)}`;
  const outputs = ({
    floating_ip_address: address,
    id,
    status,
    project_id,
    server,
    ...inputs
  }: JsonObject): JsonObject => ({
    ...inputs,
    address,
  });
  return {
    replacedBy,
    async create(inputs) {
      check?.(inputs);
      const zone = valueAt(inputs, "zoneId") as string | undefined;
      const item = await call("POST", collection(zone), inputs);
      return { id: [zone, item.id].filter(Boolean).join("/"), outputs: outputs(item) };
    },
    update: async (id, inputs) => outputs(await call("PUT", path(id), inputs)),
    read: (id) => unlessMissing(call("GET", path(id)).then(outputs)),
    // The real provider computes `address` where the program gives none, so an import sees no difference in it.
    importedInputs: async (id) => ({ ...outputs(await call("GET", path(id))), address: undefined }),
    delete: async (id) => void (await unlessMissing(call("DELETE", path(id)))),
  };
}

const instance = restType(() => "/compute/servers", ["blockDevices"]);

servePlugin("openstack", {
  "openstack:images/image:Image": restType(
    () => "/image/v2/images",
    ["diskFormat"],
    ({ localFilePath }) => statSync(String(localFilePath)),
  ),
  "openstack:networking/floatingIp:FloatingIp": restType(() => "/network/v2.0/floatingips", ["pool"]),
  "openstack:compute/instance:Instance": {
    ...instance,
    // The real importer reports each bootable volume, and PowerVC gives every server one.
    importedInputs: async (id) => ({
      ...(await instance.importedInputs?.(id)),
      blockDevices: [{ sourceType: "image", destinationType: "volume", bootIndex: 0 }],
    }),
  },
  "openstack:dns/recordSet:RecordSet": restType(
    (zone) => `/dns/v2/zones/${zone}/recordsets`,
    ["zoneId", "name", "type"],
  ),
});
