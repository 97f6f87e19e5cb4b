import * as pulumi from "@pulumi/pulumi";
import type { RegisterResourceRequest } from "@pulumi/pulumi/proto/resource_pb";
import type { MockMonitor } from "@pulumi/pulumi/runtime/mocks";
import { isPlainObject, type JsonObject, mapValues } from "../components/input/json";
import { toBase64 } from "../components/kubernetes/objects";
import { OfflineManagement } from "../components/management/offline";
import { mirrorOf } from "../components/mirror/mirror";
import { OfflineScope } from "../components/run/scope";
import { shortenStackTraces } from "../components/run/stack-traces";
import { UNKNOWN } from "../components/run/unknown";
import { ALL_PLATFORMS } from "../platforms";
import type { StackFile } from "./config/stack-file";
import type { ValidStack } from "./config/validate";
import { declareFleet } from "./declare-fleet";

export interface DeclaredResource {
  readonly type: string;
  readonly name: string;
  readonly inputs: JsonObject;
}

const SIGNATURE_KEY = pulumi.runtime.specialSigKey;

/** The outputs that the program reads, by resource type. Offline nothing is made, so each is a placeholder. */
export const PLACEHOLDERS: Record<string, JsonObject> = {
  "random:index/randomBytes:RandomBytes": { base64: toBase64(UNKNOWN) },
  "tls:index/privateKey:PrivateKey": { publicKeyOpenssh: UNKNOWN, publicKeyPem: UNKNOWN, privateKeyPem: UNKNOWN },
  ...Object.assign({}, ...ALL_PLATFORMS.map(({ placeholders }) => placeholders)),
};

/**
 * Runs the code that `up` runs, against Pulumi's mocks, and returns every resource that it declares. Call it only once
 * per process.
 */
export async function declareOffline(stack: Omit<StackFile, "values" | "strayKeys">): Promise<DeclaredResource[]> {
  shortenStackTraces();
  await pulumi.runtime.setMocks(
    {
      newResource: ({ type, inputs }) => ({ id: UNKNOWN, state: { ...inputs, ...PLACEHOLDERS[type] } }),
      call: () => ({}),
    },
    stack.project,
    stack.stack,
  );
  const declared = recordRegistrations();
  await declareWithoutCluster(stack);
  return declared;
}

/** Declares a stack with nothing to read or to wait for, and resolves when all that follows from that has run. */
export async function declareWithoutCluster({ platform, config }: ValidStack): Promise<void> {
  declareFleet(
    { platform, config },
    {
      offline: true,
      management: ({ owner }) => new OfflineManagement(owner, mirrorOf(config.mirror)),
      scope: (owner) => new OfflineScope(owner),
    },
  );
  await new Promise((resolve) => process.once("beforeExit", resolve));
}

/** Records inputs before the mocks get them. In a mock, one nested secret has already made the whole input secret. */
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

/** Replaces each of Pulumi's secret values by what `reveal` makes of it. */
export function mapSecrets(value: unknown, reveal: (secret: unknown) => unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => mapSecrets(item, reveal));
  if (!isPlainObject(value)) return value;
  if (value[SIGNATURE_KEY] === pulumi.runtime.specialSecretSig) return reveal(mapSecrets(value.value, reveal));
  return mapValues(value, (child) => mapSecrets(child, reveal));
}
