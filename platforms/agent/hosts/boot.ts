import type * as pulumi from "@pulumi/pulumi";
import type { AnyObject } from "../../../components/kubernetes/objects";
import type { Selection } from "../../../components/kubernetes/watch";
import type { Management } from "../../../components/management/management";
import type { Ready } from "../../../components/run/component";
import type { WaitResult } from "../../../components/run/failure";
import type { InfraEnv } from "../infra-env";

/** A way to get a machine to boot a discovery image. */
export interface HostBoot {
  /** The name of the boot method, such as `bmc`. It cannot change while the host is a running node. */
  readonly method: string;
  /** The machine's MAC, if it is known before the machine is made: in lower case, with colons. */
  readonly mac?: string;
  /** Called while the host is declared, so it may add checks. It must never reboot a host that is installed. */
  start(request: BootRequest): Booting;
}

export interface BootRequest {
  readonly management: Management;
  readonly infraEnv: InfraEnv;
  readonly hostname: string;
  /** The host's key, for messages. */
  readonly key: string;
  readonly resourceName: string;
  /** The resource's original name. Objects and machines are named after it, so that a rename does not replace them. */
  readonly firstName: string;
  readonly parent: pulumi.Resource;
  /** Whether the host is a running node. The checks use this. */
  readonly isNode: Promise<boolean>;
}

export interface Booting {
  /** The machine's MAC, once it has one. In a preview the result may have no value. */
  readonly mac: Promise<WaitResult<string>>;
  /** The machine and the resources that boot it. They outlive the cluster, so they must not depend on it. */
  readonly resources: Ready;
  /** What to look at if the host never appears. */
  readonly hint: string;
  /** What the user must do, shown when the wait for the host begins. */
  readonly instruction?: string;
  /** Called once if a third of `timeouts.hosts` passes with no Agent. It may reboot only a machine this run made. */
  bootAgain?(): Promise<void>;
  /** An object that may tell early why the host will not appear. */
  readonly monitor?: { readonly of: Selection; fault(object: AnyObject): string | undefined };
}
