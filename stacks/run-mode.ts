import type { Concern } from "../components/input/concerns";
import type { Management } from "../components/management/management";
import type { ManagementClusterArgs } from "../components/management/management-cluster";
import type { Scope } from "../components/run/scope";

/** What differs between `pulumi up` and `render`. */
export interface StackContext {
  /** Only the clusters' own objects are wanted, so there is no operator to install. */
  readonly offline: boolean;
  /** The concerns about the stack's config, for the checks to report. */
  readonly concerns?: readonly Concern[];
  management(args: ManagementClusterArgs): Management;
  /** A scope of its own, for what must exist before the management cluster does. */
  scope(owner?: string): Scope;
}
