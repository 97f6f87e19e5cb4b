import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import type { OperatorAddition } from "../../components/operator/additions";
import { parseSettings } from "../../components/run/component";
import { parseYaml } from "../../components/input/files";
import { privateLinkOperatorSchema, scaleFromZeroSchema } from "./settings";

export interface PrivateLinkSupportArgs extends Readonly<z.input<typeof privateLinkOperatorSchema>> {
  /** The subscription of the management cluster. Only a managed identity needs it. */
  readonly subscriptionID: string;
}

/** Lets the operator make the Private Link Services of private clusters. */
export function privateLinkSupport({ subscriptionID, ...args }: PrivateLinkSupportArgs): OperatorAddition {
  const key = "azure.privateLink";
  const { resourceGroup, credentials, managedIdentityClientID } = parseSettings(privateLinkOperatorSchema, args, key);
  const name = "hypershift-operator-azure-credentials";
  const signIn = credentials
    ? [`--azure-private-secret=${name}`]
    : [
        `--azure-pls-managed-identity-client-id=${managedIdentityClientID}`,
        `--azure-pls-subscription-id=${subscriptionID}`,
      ];
  return {
    key,
    args: ["--private-platform=Azure", `--azure-pls-resource-group=${resourceGroup}`, ...signIn],
    secret: credentials ? { name, credentials } : undefined,
  };
}

export interface ScaleFromZeroSupportArgs extends Readonly<z.input<typeof scaleFromZeroSchema>> {
  /** The region whose VM sizes are looked up, unless the credentials name one. */
  readonly location: string;
}

/** Lets the operator tell the autoscaler what a node of an empty pool would offer. */
export function scaleFromZeroSupport({ location, ...args }: ScaleFromZeroSupportArgs): OperatorAddition {
  const key = "azure.scaleFromZero";
  const name = "hypershift-operator-scale-from-zero-credentials";
  const credentials = pulumi
    .secret(parseSettings(scaleFromZeroSchema, args, key).credentials)
    .apply((text) => JSON.stringify({ location, ...(parseYaml(text, key) as object) }));
  return {
    key,
    args: ["--scale-from-zero-provider=azure", `--scale-from-zero-secret=${name}`],
    secret: { name, credentials },
  };
}
