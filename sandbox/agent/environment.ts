import { existsSync, readFileSync } from "node:fs";
import type { Layout } from "../layout";

export const API_KEY = "sandbox-ibm-cloud-api-key";

/** Holds the URL of the stand-in for IBM Cloud. */
export function ibmCloudFile(layout: Layout): string {
  return layout.path("ibm-cloud-endpoint");
}

/** The variables that lead to that stand-in, once it runs. */
export function ibmCloudVariables(layout: Layout): Record<string, string> {
  if (!existsSync(ibmCloudFile(layout))) return {};
  const url = readFileSync(ibmCloudFile(layout), "utf8");
  return { IBMCLOUD_API_KEY: API_KEY, IBMCLOUD_IAM_API_ENDPOINT: url, IBMCLOUD_PI_API_ENDPOINT: url };
}
