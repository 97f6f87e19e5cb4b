import { Namespace } from "@pulumi/kubernetes/core/v1/namespace";
import { Provider } from "@pulumi/kubernetes/provider";
import type * as pulumi from "@pulumi/pulumi";
import type { Mirror } from "../mirror/mirror";
import { OfflineScope } from "../run/scope";
import { step, type StepOptions } from "../run/step";
import type { Management } from "./management";
import { timeoutsSchema } from "./settings";

/** A stand-in for the management cluster that reads nothing and waits for nothing. Use it only where no engine runs. */
export class OfflineManagement extends OfflineScope implements Management {
  readonly provider = new Provider("offline", { kubeconfig: "" });
  readonly access = {};
  readonly identity = "";
  readonly timeouts = timeoutsSchema.parse({});
  readonly writer = Promise.resolve({ owner: this.owner, recoverFrom: [] });
  readonly sharedOptions = Promise.resolve({});
  private readonly namespaces = new Map<string, pulumi.Resource>();

  constructor(
    owner?: string,
    readonly mirror?: Mirror,
  ) {
    super(owner);
  }

  inspect(): Promise<undefined> {
    return Promise.resolve(undefined);
  }

  read(): Promise<undefined> {
    return Promise.resolve(undefined);
  }

  until(): Promise<{ ok: true }> {
    return Promise.resolve({ ok: true });
  }

  sharedNamespace(name: string): pulumi.Resource {
    const namespace =
      this.namespaces.get(name) ?? new Namespace(name, { metadata: { name } }, { provider: this.provider });
    this.namespaces.set(name, namespace);
    return namespace;
  }

  guard(): void {}

  declare(): undefined {}

  declareRetained(): void {}

  clusterStep<Args>(role: string, options: StepOptions<Args>, opts: pulumi.CustomResourceOptions): pulumi.Resource {
    return step(`management-${role}`, options, opts);
  }
}
