import type { IamAuthenticator } from "ibm-cloud-sdk-core";
import { fetch } from "undici";
import { messageOf } from "../../../components/input/invalid";
import { valueAt } from "../../../components/input/json";
import { systemDispatcher } from "../../../components/run/dispatcher";
import { HttpError, unlessMissing, withRetries } from "../../../components/run/http";
import { poll } from "../../../components/run/poll";

/** How to reach a workspace. What is not set comes from the caller's environment. */
export interface WorkspaceAccess {
  readonly workspace: string;
  readonly apiKey?: string;
  readonly endpoint?: string;
  readonly iamEndpoint?: string;
}

export interface InstanceRequest {
  readonly serverName: string;
  readonly imageID: string;
  readonly memory: number;
  readonly processors: number;
  readonly procType: string;
  readonly sysType: string;
  readonly storageType?: string;
  readonly networks: { readonly networkID: string; readonly ipAddress?: string }[];
}

export interface Instance extends Pick<InstanceRequest, "memory" | "processors" | "procType" | "sysType"> {
  readonly pvmInstanceID: string;
  readonly status: string;
  readonly fault?: { readonly message?: string };
  readonly networks?: { readonly networkID?: string; readonly macAddress?: string; readonly ipAddress?: string }[];
}

const ANSWER_SECONDS = 120;
export const USUAL_LISTING_SECONDS = 90;

function patiently<T>(request: () => Promise<T>): Promise<T> {
  return withRetries(request, { idempotent: true, patient: true });
}

export function publicEndpoint(workspace: string): string {
  const zone = workspace.split(":")[5] ?? "";
  return `https://${zone.replace(/-?\d+$/, "")}.power-iaas.cloud.ibm.com`;
}

/** The few calls of the PowerVS REST API that hosts need. */
export class PowerVsApi {
  private readonly authenticator: IamAuthenticator;
  private readonly dispatcher = systemDispatcher();
  private readonly endpoint: string;

  constructor(private readonly access: WorkspaceAccess) {
    const { env } = process;
    const apikey = access.apiKey ?? env.IBMCLOUD_API_KEY;
    if (!apikey) throw new Error("there is no IBM Cloud API key. Export IBMCLOUD_API_KEY, or set `apiKey`.");
    const sdk = require("ibm-cloud-sdk-core") as typeof import("ibm-cloud-sdk-core");
    this.authenticator = new sdk.IamAuthenticator({ apikey, url: access.iamEndpoint ?? env.IBMCLOUD_IAM_API_ENDPOINT });
    const endpoint = access.endpoint ?? env.IBMCLOUD_PI_API_ENDPOINT ?? publicEndpoint(access.workspace);
    this.endpoint = endpoint.replace(/\/+$/, "");
  }

  async subnets(): Promise<{ networkID: string; name: string }[]> {
    return (await patiently(() => this.send<{ networks: [] }>("GET", "networks"))).networks;
  }

  async images(): Promise<{ imageID: string; name: string }[]> {
    return (await patiently(() => this.send<{ images: [] }>("GET", "images"))).images;
  }

  find(name: string): Promise<Instance | undefined> {
    return patiently(() => this.lookUp(name));
  }

  /** Whether PowerVS lists the instance within this time. A new instance takes a while to be listed. */
  async appears(name: string, seconds: number): Promise<boolean> {
    return !(await poll(seconds, async () => ((await this.find(name)) ? undefined : "not listed")));
  }

  /**
   * Creates the instance unless it exists. A request that gets a 5xx or no answer may still have worked, so this waits
   * for the instance to be listed before it tries again.
   */
  async ensure(request: InstanceRequest): Promise<void> {
    await patiently(async () => {
      if (await this.lookUp(request.serverName)) return;
      try {
        await this.send("POST", "pvm-instances", request);
      } catch (error) {
        const refused = error instanceof HttpError && error.status < 500;
        if (refused || !(await this.appears(request.serverName, USUAL_LISTING_SECONDS))) throw error;
      }
    });
  }

  async reboot({ pvmInstanceID, status }: Instance): Promise<void> {
    const action = status === "SHUTOFF" ? "start" : "soft-reboot";
    await patiently(() => this.send("POST", `pvm-instances/${pvmInstanceID}/action`, { action }));
  }

  async delete({ pvmInstanceID }: Instance): Promise<void> {
    await unlessMissing(patiently(() => this.send("DELETE", `pvm-instances/${pvmInstanceID}`)));
  }

  private async lookUp(name: string): Promise<Instance | undefined> {
    type Listing = { pvmInstances: { id: string; name: string }[] };
    const { pvmInstances } = await this.send<Listing>("GET", "pvm-instances", undefined, "v2");
    const [only, ...more] = pvmInstances.filter((instance) => instance.name === name);
    if (more.length > 0) throw new HttpError(409, `the workspace has several instances named ${name}. Keep one.`);
    return only && unlessMissing(this.send<Instance>("GET", `pvm-instances/${only.id}`));
  }

  private async signIn(): Promise<Record<string, string>> {
    const options = { headers: {} };
    try {
      await this.authenticator.authenticate(options);
      return options.headers;
    } catch (error) {
      // The SDK's error holds the request, and with it the API key, so only a redacted message is passed on.
      const { status = 503 } = error as { status?: number };
      const message = messageOf(error).replaceAll(this.access.apiKey ?? process.env.IBMCLOUD_API_KEY ?? "", "[secret]");
      throw new HttpError(status, `IBM Cloud IAM did not sign us in: ${message} Check the API key.`);
    }
  }

  private async send<T>(method: string, path: string, body?: object, version = "v1"): Promise<T> {
    const { workspace } = this.access;
    const response = await fetch(
      `${this.endpoint}/pcloud/${version}/cloud-instances/${workspace.split(":")[7]}/${path}`,
      {
        method,
        dispatcher: this.dispatcher,
        headers: {
          ...(await this.signIn()),
          CRN: workspace,
          accept: "application/json",
          "content-type": "application/json",
        },
        body: body && JSON.stringify(body),
        signal: AbortSignal.timeout(ANSWER_SECONDS * 1000),
      },
    );
    if (response.ok) return JSON.parse((await response.text()) || "{}") as T;
    const description = valueAt(await response.json().catch(() => undefined), "description") ?? response.statusText;
    throw new HttpError(
      response.status,
      `PowerVS answered ${response.status} to ${method} ${path}: ${String(description)}`,
      response.headers.get("retry-after"),
    );
  }
}
