import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { lookup } from "node:dns/promises";
import { appendFileSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parse, stringify } from "yaml";
import { z } from "zod";
import { writeFiles } from "../../../support/files";
import { installerErrors, serviceErrors } from "./install-rules";
import { bootableIso } from "./iso";

// A stand-in for `openshift-install`. While the scratch folder has a file `hold`, its wait runs out of time.

const [scratch, schemaFile, ...args] = process.argv.slice(2);
const folder = args[args.indexOf("--dir") + 1];
const log = (message, level = "info") => console.error(`level=${level} msg=${message}`);
const read = (name) => parse(readFileSync(join(folder, name), "utf8"), { version: "1.1" });

/** Unknown keys are errors. The agent-based installer demands neither BMC hosts nor a platform in each pool. */
function strict(node, path = "") {
  const { type, properties, items, required = [], enum: values, pattern, minimum, maximum, maxItems } = node;
  const spared = { ".platform.baremetal": "hosts", ".controlPlane": "platform", ".compute": "platform" }[path];
  const children = Object.entries(properties ?? {}).map(([key, child]) => [key, strict(child, `${path}.${key}`)]);
  return {
    ...{ type, enum: values, pattern, minimum, maximum, maxItems, items: items && strict(items, path) },
    ...(properties && { properties: Object.fromEntries(children), additionalProperties: false }),
    required: required.filter((key) => key !== spared),
  };
}

const agentConfigSchema = z.strictObject({
  apiVersion: z.literal("v1beta1"),
  kind: z.literal("AgentConfig"),
  metadata: z.strictObject({ name: z.string() }),
  rendezvousIP: z.ipv4(),
  hosts: z.array(
    z.strictObject({
      hostname: z.string(),
      role: z.enum(["master", "worker"]),
      interfaces: z.array(z.strictObject({ name: z.string(), macAddress: z.mac() })).min(1),
      rootDeviceHints: z.strictObject({ deviceName: z.string() }).optional(),
    }),
  ),
});

function createImage() {
  // Without upstream's data, any map passes.
  const crd = existsSync(schemaFile) && parse(readFileSync(schemaFile, "utf8"));
  const schema = crd ? JSON.parse(JSON.stringify(strict(crd.spec.versions[0].schema.openAPIV3Schema))) : {};
  const config = z.fromJSONSchema(schema).parse(read("install-config.yaml"));
  const { hosts, rendezvousIP } = agentConfigSchema.parse(read("agent-config.yaml"));
  const replicas = [config.controlPlane.replicas, config.compute[0].replicas];
  const declared = ["master", "worker"].map((role) => hosts.filter((host) => host.role === role).length);
  assert.deepEqual(declared, replicas);
  assert.deepEqual(Object.keys(config.platform), [hosts.length === 1 ? "none" : "baremetal"]);
  assert.equal(config.networking.networkType, "OVNKubernetes");
  const errors = installerErrors(config);
  if (errors.length > 0) {
    log(`invalid install-config configuration: ${errors.join(", ")}`, "fatal");
    process.exit(1);
  }
  execFileSync("oc", ["version", "--client"]);

  const domain = `${config.metadata.name}.${config.baseDomain}`;
  const kubeconfig = parse(readFileSync(join(scratch, "kubeconfig"), "utf8"));
  // The sandbox's certificate has only its usual names.
  Object.assign(kubeconfig.clusters[0].cluster, {
    server: `https://api.${domain}:6443`,
    "tls-server-name": "kubernetes",
  });
  writeFiles(folder, {
    "agent.x86_64.iso": bootableIso("installer"),
    "auth/kubeconfig": stringify(kubeconfig),
    "auth/kubeadmin-password": randomUUID(),
    ".openshift_install_state.json": JSON.stringify({ domain, hosts, rendezvousIP, refusals: serviceErrors(config) }),
  });
  for (const input of ["install-config.yaml", "agent-config.yaml"]) rmSync(join(folder, input));
  appendFileSync(join(scratch, "images"), `${domain}\n`);
}

async function waitForInstall() {
  const { domain, hosts, rendezvousIP, refusals } = read(".openshift_install_state.json");
  // As pkg/agent/cluster.go, it takes a name that does not resolve for an API that is not up yet.
  const address = await lookup(`api.${domain}`).catch(() => undefined);
  log("Waiting for cluster install to initialize. Sleeping for 30 seconds");
  await sleep(1000);
  const leases = execFileSync("virsh", ["net-dhcp-leases", domain.split(".")[0]], { encoding: "utf8" });
  const arrived =
    leases.includes(` ${rendezvousIP}/`) && hosts.every(({ interfaces }) => leases.includes(interfaces[0].macAddress));
  if (!arrived || !address || refusals.length > 0 || existsSync(join(scratch, "hold"))) {
    log("Bootstrap failed to complete: bootstrap process timed out", "error");
    process.exit(5);
  }
  execFileSync("plug-in-nodes");
  log("Install complete!");
  log(`Login to the console with user: "kubeadmin", and password: "${read("auth/kubeadmin-password")}"`);
}

const command = args.slice(0, 3).join(" ");
if (command === "version") console.log("openshift-install 4.20.4");
else if (command === "agent create image") createImage();
else if (command === "agent wait-for install-complete") void waitForInstall();
else throw new Error(`unknown command "${command}"`);
