import * as pulumi from "@pulumi/pulumi";
import { load } from "js-yaml";
import type { Concern } from "../input/concerns";
import { listProblems } from "../input/invalid";
import { type Kind, type Manifest, type ObjectRef, refOf } from "../kubernetes/objects";
import type { Snapshot } from "../kubernetes/snapshot";
import type { Management } from "../management/management";
import { reportConcerns } from "../run/concerns";
import { failure } from "../run/failure";
import { logWarning } from "../run/messages";
import { resolveWithoutOutputs } from "../run/values";
import { specConcerns, type WantedSpec } from "./concerns";
import { type Crd, SpecSchema } from "./schema";

/** Where the CRDs of HostedCluster and NodePool are to be found in this run. */
export type CrdSource =
  /** The management cluster has them, and this run leaves them as they are. */
  | { readonly from: "cluster" }
  /** This run applies these YAML documents. */
  | { readonly from: "rendering"; readonly documents: readonly string[] }
  /** They arrive with something that this run installs, such as MCE, so they cannot be read beforehand. */
  | { readonly from: "installation" };

function crdRef({ apiVersion, kind }: Kind): ObjectRef {
  const name = `${kind.toLowerCase()}s.${apiVersion.split("/")[0]}`;
  return { apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition", name };
}

/** js-yaml parses the 700 kB of HostedCluster's CRD in 40 ms, where the `yaml` package takes 600. */
function findRendered(documents: readonly string[], { name }: ObjectRef): Crd | undefined {
  const candidates = documents.filter((document) => document.includes(name)).map((document) => load(document) as Crd);
  return candidates.find(({ metadata }) => metadata.name === name);
}

interface LateCheck {
  readonly kind: Kind;
  concerns(schema: SpecSchema): Concern[];
}

/** Checks finished specs against the CRDs that the management cluster has, or is about to get. */
export class OperatorCrds {
  private readonly lateChecks: LateCheck[] = [];
  private isInstalled = false;

  constructor(
    private readonly management: Management,
    private readonly source: Promise<CrdSource | undefined> = Promise.resolve({ from: "cluster" }),
  ) {}

  /** Adds the check of one HostedCluster or NodePool. Call it while declaring. */
  check(manifest: Manifest, origin: Omit<WantedSpec, "kind" | "spec">): void {
    const { kind } = manifest;
    // All specs are checked under the key `management`, so that a fleet gets only one note when the check is skipped.
    void this.management.inspect("management", "the specs against the operator's CRDs", async (live, report) => {
      const source = await this.source;
      if (!source) return;
      const [spec, existing] = await Promise.all([resolveWithoutOutputs(manifest.spec), live.find(refOf(manifest))]);
      const concerns = (schema: SpecSchema): Concern[] => specConcerns(schema, { ...origin, kind, spec }, existing);
      if (source.from === "installation" && !this.isInstalled) {
        this.lateChecks.push({ kind: manifest, concerns });
        report.note(
          "management",
          "the specs are checked against the operator's CRDs once `pulumi up` has installed those.",
        );
        return;
      }
      const schema = await this.schemaBeforehand(manifest, source, live);
      if (schema) reportConcerns(concerns(schema), true, report);
    });
  }

  /**
   * If the CRDs arrive with `installed`, waits for it and runs the postponed checks, which may fail the run. Otherwise
   * it resolves at once.
   */
  async checkedAfter(installed: Promise<unknown>): Promise<void> {
    if ((await this.source)?.from !== "installation") return;
    await installed;
    if (pulumi.runtime.isDryRun()) return;
    this.isInstalled = true;
    const schemas = new Map<string, SpecSchema | undefined>();
    const found: Concern[] = [];
    for (const { kind, concerns } of this.lateChecks) {
      if (!schemas.has(kind.kind))
        schemas.set(kind.kind, SpecSchema.of(await this.management.read<Crd>(crdRef(kind)), kind.apiVersion));
      const schema = schemas.get(kind.kind);
      if (schema) found.push(...concerns(schema));
    }
    for (const { key, message } of found.filter(({ refusedIfNew }) => !refusedIfNew)) logWarning(`${key}: ${message}`);
    const refused = found.filter(({ refusedIfNew }) => refusedIfNew);
    if (refused.length > 0)
      throw failure(listProblems("The operator is installed, and no cluster was changed. Its CRDs show", refused));
  }

  private schemaBeforehand(kind: Kind, source: CrdSource, live: Snapshot): Promise<SpecSchema | undefined> {
    const ref = crdRef(kind);
    const find = async (): Promise<Crd | undefined> =>
      // A file that was rendered with `--outputs resources` has no CRDs, so the cluster keeps its own.
      (source.from === "rendering" ? findRendered(source.documents, ref) : undefined) ?? live.get<Crd>(ref);
    return live.once(`the schema of ${ref.name} from the ${source.from}`, async () =>
      SpecSchema.of(await find(), kind.apiVersion),
    );
  }
}
