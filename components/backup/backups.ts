import type * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import type { BackedUpClaim, BackupService, ClusterBackups } from "../hosted-cluster/backups";
import type { Management } from "../management/management";
import type { Operator } from "../operator/operator";
import { CheckedComponent, type ComponentArgs, parseSettings, type Ready } from "../run/component";
import { gate, type WaitResult } from "../run/failure";
import { mergeOptions } from "../run/options";
import { checkApplication, checkLocation } from "./checks";
import { OneClustersBackups, type SharedBackups } from "./cluster-backups";
import { Oadp } from "./oadp";
import { backupSchema, takesBackups } from "./settings";

export interface BackupsArgs extends Readonly<z.input<typeof backupSchema>>, ComponentArgs {
  /** The cluster that runs the control planes. */
  readonly management: Management;
  /**
   * The HyperShift operator. OADP is installed after it, since Velero skips the kinds that it has not discovered, and
   * looks for new ones only every five minutes.
   * @default one that runs already
   */
  readonly operator?: Operator;
}

/** Backs up and restores clusters with OADP, which it installs if it is given `s3`. Give it to each as `backups`. */
export class Backups extends CheckedComponent implements BackupService {
  /** Resolves once the location takes backups. */
  readonly ready: Ready;
  private readonly shared: SharedBackups;
  private readonly plugins = new Set<string>();

  constructor(
    name: string,
    { management, operator, configKey: key = name, ...args }: BackupsArgs,
    opts?: pulumi.ComponentResourceOptions,
  ) {
    const settings = parseSettings(backupSchema, args, key);
    super("Backups", name, management, operator ? mergeOptions(opts, { dependsOn: operator.ready }) : opts);
    const { s3 } = settings;
    const checked = { key, settings };
    if (takesBackups(settings) && !s3) {
      void management.inspect(key, "the storage location", (live, report) => checkLocation(live, checked, report));
      void management.inspect(key, "OADP's plugins", (live, report) =>
        checkApplication(live, checked, management.owner, report),
      );
    }
    const plugins = this.declarations.closed.then(() => [...this.plugins].sort());
    const available: Promise<WaitResult<pulumi.Resource[]>> = s3
      ? new Oadp({ ...checked, management, parent: this, name, s3, plugins }).available
      : Promise.resolve({ ok: true });
    const needPlugins = (needed: readonly string[]): void => {
      if (s3 && needed.some((plugin) => !this.plugins.has(plugin)))
        this.declarations.refuseLate(
          "A cluster",
          "OADP is installed with the plugins of the clusters that it knows of",
        );
      needed.forEach((plugin) => this.plugins.add(plugin));
    };
    this.shared = { ...checked, available, needPlugins };
    this.ready = available.then(({ seen = [] }) => gate(available, seen));
    this.registerOutputs();
  }

  /** A cluster's claim calls this. */
  forClaim(claim: BackedUpClaim): ClusterBackups {
    return new OneClustersBackups(claim, this.shared);
  }
}
