import * as pulumi from "@pulumi/pulumi";
import type { ProviderSettings } from "./azure-cloud";

/** The stack's `azure-native:` and `azuread:` keys, which Pulumi itself gives only to default providers. */
export function providerSettings(): ProviderSettings {
  const under = (prefix: string): Record<string, string> =>
    Object.fromEntries(
      Object.entries(pulumi.runtime.allConfig())
        .filter(([key]) => key.startsWith(prefix))
        .map(([key, value]) => [key.slice(prefix.length), value]),
    );
  return { "azure-native": under("azure-native:"), azuread: under("azuread:") };
}
