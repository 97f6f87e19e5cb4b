import type * as pulumi from "@pulumi/pulumi";
import { MulticlusterEngine as PlainMce, type MulticlusterEngineArgs } from "../components/mce/multicluster-engine";
import type { OperatorNeeds } from "../components/operator/checks";
import {
  HyperShiftOperator as PlainOperator,
  type HyperShiftOperatorArgs,
} from "../components/operator/hypershift-operator";
import type { CrdPlatform } from "../components/operator/settings";
import { ALL_PLATFORMS } from "../platforms";

// The components know no platform. These look up what the one that their `platform` argument names needs of them.

function needsOf(type: CrdPlatform | undefined): OperatorNeeds | undefined {
  return ALL_PLATFORMS.find((platform) => platform.type === type)?.operatorNeeds;
}

/** Installs and upgrades the HyperShift operator, or checks the one that runs already. */
export class HyperShiftOperator extends PlainOperator {
  constructor(name: string, args: HyperShiftOperatorArgs, opts?: pulumi.ComponentResourceOptions) {
    super(name, { ...args, techPreview: args.techPreview || needsOf(args.platform)?.techPreview }, opts);
  }
}

/** Installs the multicluster engine, which installs the HyperShift operator, or uses the one that is there. */
export class MulticlusterEngine extends PlainMce {
  constructor(name: string, args: MulticlusterEngineArgs, opts?: pulumi.ComponentResourceOptions) {
    const { techPreview, mceComponents } = needsOf(args.platform) ?? {};
    super(name, { neededComponents: mceComponents, ...args, techPreview: args.techPreview || techPreview }, opts);
  }
}
