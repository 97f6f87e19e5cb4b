import type { Management } from "../../components/management/management";
import type { ManagementClusterArgs } from "../../components/management/management-cluster";
import type { Scope } from "../../components/run/scope";

/** What differs between `pulumi up` and `render`. */
export interface StackContext {
  /** Only the clusters' own objects are wanted, so there is no operator to install. */
  readonly offline: boolean;
  management(args: ManagementClusterArgs): Management;
  /** A scope of its own, for what must exist before the management cluster does. */
  scope(): Scope;
}
