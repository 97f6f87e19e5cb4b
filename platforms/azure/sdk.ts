import type { ProviderPackage } from "./settings";

// The SDKs are large, so each sub-module is loaded only when a stack makes one of its resources.

export const sdk = {
  authorization: () =>
    require("@pulumi/azure-native/authorization") as typeof import("@pulumi/azure-native/authorization"),
  dns: () => require("@pulumi/azure-native/dns") as typeof import("@pulumi/azure-native/dns"),
  identity: () =>
    require("@pulumi/azure-native/managedidentity") as typeof import("@pulumi/azure-native/managedidentity"),
  network: () => require("@pulumi/azure-native/network") as typeof import("@pulumi/azure-native/network"),
  privateDns: () => require("@pulumi/azure-native/privatedns") as typeof import("@pulumi/azure-native/privatedns"),
  resources: () => require("@pulumi/azure-native/resources") as typeof import("@pulumi/azure-native/resources"),
  storage: () => require("@pulumi/azure-native/storage") as typeof import("@pulumi/azure-native/storage"),
  application: () => require("@pulumi/azuread/application") as typeof import("@pulumi/azuread/application"),
  password: () =>
    require("@pulumi/azuread/applicationPassword") as typeof import("@pulumi/azuread/applicationPassword"),
  principal: () => require("@pulumi/azuread/servicePrincipal") as typeof import("@pulumi/azuread/servicePrincipal"),
};

export function sdkVersion(name: ProviderPackage): string {
  return (require(`@pulumi/${name}/package.json`) as { version: string }).version;
}
