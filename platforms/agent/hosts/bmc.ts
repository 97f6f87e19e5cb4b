import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { confirmPresent } from "../../../components/changes/confirm-present";
import { valueAt, withoutEmpty } from "../../../components/input/json";
import { refOf, SECRET, toBase64 } from "../../../components/kubernetes/objects";
import { checkOwnership, markedObject, ownedObject } from "../../../components/management/ownership";
import { namesOf } from "../../../components/run/aliases";
import { allReady, parseSettings } from "../../../components/run/component";
import type { Agent } from "../agents";
import { redacted } from "../infra-env-manifest";
import { AGENT, AGENT_LABEL_PREFIX, BARE_METAL_HOST, HOST_LABEL } from "../kinds";
import { INFRA_ENV_LABEL, PROVISIONING, SPELLINGS } from "../kinds";
import { mac as macField } from "../settings";
import { fieldsToReplace } from "./bmc-changes";
import type { BootRequest, HostBoot } from "./boot";
import { bmcSchema } from "./settings";

export interface BmcBootArgs extends Readonly<z.input<typeof bmcSchema>> {
  /** The MAC of the interface that the host boots from. It identifies the host's Agent. */
  readonly mac: string;
}

function checkMetal3({ management, key }: BootRequest): void {
  void management.inspect("management", "its bare-metal operator", async (live, report) => {
    const provisioning = await live.get({ ...PROVISIONING, name: "provisioning-configuration" });
    if (provisioning?.spec?.watchAllNamespaces === true) return;
    report.error(
      `${key}.bmc`,
      provisioning
        ? "the management cluster's Metal3 watches one namespace only. Set `spec.watchAllNamespaces: true` on its Provisioning."
        : "the management cluster runs no Metal3. Create the Provisioning provisioning-configuration with `spec.watchAllNamespaces: true`, or boot the host another way.",
    );
  });
}

/** A BareMetalHost, to which the assisted service attaches the ISO as Redfish virtual media. */
export function bmcBoot({ mac: givenMac, ...args }: BmcBootArgs): HostBoot {
  const mac = parseSettings(macField, givenMac, "bmcBoot.mac");
  const { username, password, bootMode, rootDeviceHints, ...bmc } = parseSettings(bmcSchema, args, "bmcBoot");
  return {
    method: "bmc",
    mac,
    start(request) {
      const { management, infraEnv, hostname, key, resourceName, firstName: name, parent } = request;
      const { namespace } = infraEnv;
      const ownership = infraEnv.agentNamespace.ownership(key);
      checkMetal3(request);
      const data = { username: toBase64(username), password: pulumi.secret(password).apply(toBase64) };
      const credentials = ownedObject(
        management,
        `${resourceName}-bmc`,
        { ...SECRET, metadata: { name: `${name}-bmc`, namespace }, type: "Opaque", data },
        ownership,
        { parent, dependsOn: infraEnv.object },
      );
      const annotations = {
        "inspect.metal3.io": "disabled",
        "bmac.agent-install.openshift.io/hostname": hostname,
        // The assisted service approves this Agent before we do. The label keeps a pool without hosts from taking it.
        [AGENT_LABEL_PREFIX + HOST_LABEL]: hostname,
      };
      const spec = withoutEmpty({
        online: true,
        automatedCleaningMode: "disabled",
        architecture: SPELLINGS[infraEnv.arch].host,
        bootMACAddress: mac,
        bootMode,
        rootDeviceHints,
        bmc: { ...bmc, credentialsName: credentials.ref.name },
      });
      const manifest = {
        ...BARE_METAL_HOST,
        metadata: { name, namespace, annotations, labels: { [INFRA_ENV_LABEL]: infraEnv.name } },
        spec,
      };
      const ref = refOf(manifest);
      const existing = checkOwnership(management, namesOf(resourceName, { parent }), ref, ownership);
      const replaced = management.inspect(key, "its BareMetalHost", async (live, report) => {
        const agents = await live.list<Agent>({ ...AGENT, namespace });
        return fieldsToReplace({ key, mac, address: bmc.address }, await live.find(ref), agents, report);
      });
      const host = replaced.then((replaceOnChanges) =>
        markedObject(management, resourceName, manifest, existing, {
          parent,
          dependsOn: allReady(infraEnv.ready, credentials),
          replaceOnChanges,
          deleteBeforeReplace: true,
          // The assisted service writes the ISO's URL, which holds a token, into both fields.
          additionalSecretOutputs: ["spec", "status"],
          customTimeouts: { delete: management.timeouts.hosts },
        }),
      );
      return {
        mac: host
          .then((object) => confirmPresent(management, [credentials, object], `host ${hostname}`))
          .then((waitResult) => ({ ...waitResult, seen: mac })),
        resources: host.then((object) => [object]),
        hint: `see the BareMetalHost ${namespace}/${name} and the machine's console`,
        monitor: {
          of: ref,
          fault({ status }) {
            const message = valueAt(status, "errorMessage");
            return message
              ? `its BMC reports a ${String(valueAt(status, "errorType"))}: ${redacted(String(message))}`
              : undefined;
          },
        },
      };
    },
  };
}
