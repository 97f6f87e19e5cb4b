import * as pulumi from "@pulumi/pulumi";
import type { Step } from "../../../components/run/step-definition";
import { resolveInputs } from "../../../components/run/values";
import type { BootRequest } from "./boot";

/**
 * Runs a machine's reboot step once more, since firmware that was still starting may have missed the first. A machine
 * from an earlier run is left alone: it may hold an installed system whose Agent somebody deleted.
 */
export function secondBoot<Args>(
  { hostname, parent }: BootRequest,
  isNew: Promise<boolean>,
  reboot: Step<Args>,
  args: { readonly [K in keyof Args]: pulumi.Input<NoInfer<Args>[K]> },
): () => Promise<void> {
  return async () => {
    if (!(await isNew)) return;
    void pulumi.log.info(`host ${hostname} has not registered, so it is rebooted once more`, parent);
    await reboot.apply?.((await resolveInputs<unknown>(args)) as Args);
  };
}
