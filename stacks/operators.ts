import type * as pulumi from "@pulumi/pulumi";
import { MulticlusterEngine as PlainMce, type MulticlusterEngineArgs } from "../components/mce/multicluster-engine";
import type { OperatorNeeds } from "../components/operator/checks";
import {
  HyperShiftOperator as PlainOperator,
  type HyperShiftOperatorArgs,
} from "../components/operator/hypershift-operator";
import type { CrdPlatform } from "../components/operator/settings";
import { ALL_PLATFORMS } from "../platforms";

// The classes in components/ know no platform. These subclasses add what the platform in their arguments needs.

function needsOf(type: CrdPlatform | undefined): OperatorNeeds | undefined {
  return ALL_PLATFORMS.find((platform) => platform.type === type)?.operatorNeeds;
}

/** Installs and upgrades the HyperShift operator, or checks the one that runs already. */
export class HyperShiftOperator extends PlainOperator {
  constructor(name: string, args: HyperShiftOperatorArgs, opts?: pulumi.ComponentResourceOptions) {
    super(name, { ...args, techPreview: args.techPreview || needsOf(args.platform)?.techPreview }, opts);
  }
}

/** Installs MCE, which installs the HyperShift operator, or uses the MCE that is there already. */
export class MulticlusterEngine extends PlainMce {
  constructor(name: string, args: MulticlusterEngineArgs, opts?: pulumi.ComponentResourceOptions) {
    const { techPreview, mceComponents } = needsOf(args.platform) ?? {};
    super(name, { neededComponents: mceComponents, ...args, techPreview: args.techPreview || techPreview }, opts);
  }
}
