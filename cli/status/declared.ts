import type { Limits } from "../../components/diagnosis/time";
import type { Release } from "../../components/input/release";

// The little that `status` needs to know of a stack file. A release is absent if only an ESC environment gives it.

export interface DeclaredPool {
  readonly name: string;
  readonly release?: Release;
  readonly wantsNodes: boolean;
}

export interface DeclaredCluster {
  readonly key: string;
  readonly name: string;
  readonly namespace: string;
  readonly release?: Release;
  readonly pools: readonly DeclaredPool[];
  /** It has no text if its file is not on this machine. */
  readonly ingressCertificate?: { readonly text?: string };
}

export interface DeclaredStack {
  /** The file's name. */
  readonly title: string;
  readonly hasEnvironment: boolean;
  readonly owner: string;
  readonly server?: string;
  readonly context?: string;
  readonly kubeconfigFile?: string;
  readonly limits?: Limits;
  readonly clusters: readonly DeclaredCluster[];
}
