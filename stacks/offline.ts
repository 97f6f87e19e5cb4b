import * as pulumi from "@pulumi/pulumi";
import type { RegisterResourceRequest } from "@pulumi/pulumi/proto/resource_pb";
import type { MockMonitor } from "@pulumi/pulumi/runtime/mocks";
import { isPlainObject, type JsonObject, mapValues } from "../components/input/json";
import { toBase64 } from "../components/kubernetes/objects";
import { OfflineManagement } from "../components/management/offline";
import { PENDING } from "../components/run/pending";
import { OfflineScope } from "../components/run/scope";
import { shortenStackTraces } from "../components/run/stack-traces";
import type { StackFile } from "./config/stack-file";

export interface DeclaredResource {
  readonly type: string;
  readonly name: string;
  readonly inputs: JsonObject;
}

const SIGNATURE_KEY = pulumi.runtime.specialSigKey;

/** What the program reads from resources of these types. Nothing is made, so each is a placeholder. */
export const GENERATED: Record<string, JsonObject> = {
  "random:index/randomBytes:RandomBytes": { base64: toBase64(PENDING) },
  "tls:index/privateKey:PrivateKey": { publicKeyOpenssh: PENDING, publicKeyPem: PENDING, privateKeyPem: PENDING },
  "azure-native:managedidentity:UserAssignedIdentity": { clientId: PENDING, principalId: PENDING },
  "openstack:networking/floatingIp:FloatingIp": { address: PENDING },
};

/** Runs the code that `up` runs, against Pulumi's mocks, and gives every resource that it declares. Once per process. */
export async function declareOffline({
  project,
  stack,
  platform,
  config,
}: Omit<StackFile, "values" | "strayKeys">): Promise<DeclaredResource[]> {
  shortenStackTraces();
  await pulumi.runtime.setMocks(
    {
      newResource: ({ type, inputs }) => ({ id: PENDING, state: { ...inputs, ...GENERATED[type] } }),
      call: () => ({}),
    },
    project,
    stack,
  );
  const declared = recordRegistrations();
  platform.build(config, {
    offline: true,
    management: ({ owner }) => new OfflineManagement(owner),
    scope: (owner) => new OfflineScope(owner),
  });
  await new Promise((resolve) => process.once("beforeExit", resolve));
  return declared;
}

/** The inputs that a mock is given have each secret's mark moved up to the whole input, so they are read before that. */
function recordRegistrations(): DeclaredResource[] {
  const declared: DeclaredResource[] = [];
  const monitor = pulumi.runtime.getMonitor() as unknown as MockMonitor;
  const register = monitor.registerResource.bind(monitor);
  monitor.registerResource = (request: RegisterResourceRequest, done) => {
    declared.push({
      type: request.getType(),
      name: request.getName(),
      inputs: request.getObject()?.toJavaScript() ?? {},
    });
    return register(request, done);
  };
  return declared;
}

/** Replaces each value that Pulumi has marked as secret by what `reveal` makes of it. */
export function mapSecrets(value: unknown, reveal: (secret: unknown) => unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => mapSecrets(item, reveal));
  if (!isPlainObject(value)) return value;
  if (value[SIGNATURE_KEY] === pulumi.runtime.specialSecretSig) return reveal(mapSecrets(value.value, reveal));
  return mapValues(value, (child) => mapSecrets(child, reveal));
}
