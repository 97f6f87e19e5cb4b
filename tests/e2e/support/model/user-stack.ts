import { mkdirSync, rmSync } from "node:fs";
import { sandboxConfig } from "../configs";
import { Stack } from "../stack";
import { useBundles } from "./bundles";
import { clustersIn } from "./edits";

let made = 0;

/** A stack with a backend of its own, and what its user knows of it. */
export class UserStack extends Stack {
  /** The keys that errors have asked for, such as `owner`. */
  advised = {};
  /** The clusters of the last run that succeeded. */
  applied = {};
  /** The names of those, and of all that runs have tried to make since. */
  own = [];
  /** By name: the latest entry of each cluster that it ever declared. */
  lastEntries = {};
  /** Something has happened for which the next run may stop, if it says what to do. */
  disturbed = false;
  /** Whether its clusters form one wave each, in the order of their entries. */
  inWaves = false;
  limitSeconds = 120;

  constructor(site, name, namespace) {
    const project = `${name}-${++made}`;
    super(site, name, {}, { project });
    useBundles(site.layout, this.folder);
    this.namespace = namespace;
    this.backend = site.layout.path("state", project);
    this.env = { PULUMI_BACKEND_URL: `file://${this.backend}` };
    this.declare({});
  }

  get owner() {
    return this.advised.owner ?? `hypershift.${this.name}`;
  }

  declare(clusters) {
    const { namespace } = this;
    this.clusters = clusters;
    for (const { name, cluster } of clustersIn(clusters)) this.lastEntries[name] = cluster;
    this.own = [...new Set([...this.own, ...clustersIn(clusters).map(({ name }) => name)])];
    this.config = sandboxConfig(clusters, {
      management: { operator: { source: "existing" } },
      clusterDefaults: { namespace, baseDomain: `${namespace}.example.com` },
      ...(this.inWaves && { rollout: { waves: Object.keys(clusters).map((key) => [key]), soak: "1s" } }),
      ...this.advised,
    });
  }

  advise(keys) {
    Object.assign(this.advised, keys);
    this.declare(this.clusters);
  }

  succeeded() {
    this.applied = this.clusters;
    this.own = clustersIn(this.clusters).map(({ name }) => name);
    this.disturbed = false;
    // A recovery is confirmed once.
    delete this.advised.recoverFrom;
  }

  startEmpty() {
    rmSync(this.backend, { recursive: true, force: true });
    mkdirSync(this.backend, { recursive: true });
    return this.init();
  }

  async rename(name) {
    await this.pulumi(["stack", "rename", name]);
    this.name = name;
  }
}
