import { valueAt } from "../input/json";
import type { Path } from "../input/paths";
import type { KubeObject } from "../kubernetes/objects";
import type { Reference, ReleaseReference } from "./hosted-cluster-api";

// The fields of a NodePool that this package reads or writes. Each platform adds its own to the spec.

/** A number of nodes, or a share such as `25%`. */
type Amount = number | string;

export type NodePoolSpec = {
  clusterName?: string;
  release?: ReleaseReference;
  platform?: { type?: string };
  arch?: string;
  replicas?: number;
  autoScaling?: { min: number; max: number };
  management?: {
    autoRepair?: boolean;
    upgradeType?: string;
    inPlace?: { maxUnavailable?: Amount };
    replace?: { strategy?: string; rollingUpdate?: { maxSurge?: Amount; maxUnavailable?: Amount } };
  };
  nodeDrainTimeout?: string;
  nodeVolumeDetachTimeout?: string;
  nodeLabels?: Record<string, string>;
  taints?: { key: string; value?: string; effect: string }[];
  config?: Reference[];
  tuningConfig?: Reference[];
  osImageStream?: { name?: string };
  pausedUntil?: string;
};

export type NodePoolStatus = { replicas?: number; version?: string };

export type LivePool<Spec = NodePoolSpec> = KubeObject<Spec, NodePoolStatus>;

/** Reads a field of a value that is shaped like a spec but not validated, such as a pool's `overrides`. */
export const poolField: (spec: unknown, path: Path<NodePoolSpec>) => unknown = valueAt;
