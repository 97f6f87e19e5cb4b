import { EnvHttpProxyAgent, fetch, type Response } from "undici";
import { readText } from "../input/files";
import { HttpError } from "../run/http";
import { type Cloud, type CloudAuth, interfaceOf, regionOf, skipsTlsCheck } from "./clouds";

const API_VERSIONS = { compute: "", dns: "/v2", image: "/v2", network: "/v2.0" };
const ANSWER_SECONDS = 60;

export type Service = keyof typeof API_VERSIONS;

interface Token {
  readonly project?: { readonly id: string };
  readonly catalog?: readonly {
    readonly type: string;
    readonly endpoints: readonly { readonly interface: string; readonly region?: string; readonly url: string }[];
  }[];
}

/** The body of Keystone's `POST /v3/auth/tokens`. */
export function signInRequest(auth: CloudAuth): object {
  const domain = (of: "user" | "project"): object => {
    const id = auth[`${of}_domain_id`] ?? (auth[`${of}_domain_name`] ? undefined : auth.domain_id);
    const name = auth[`${of}_domain_name`] ?? auth.domain_name;
    return id || !name ? { id: id ?? auth.default_domain ?? "default" } : { name };
  };
  const user = auth.user_id ? { id: auth.user_id } : { name: auth.username, domain: domain("user") };
  const {
    application_credential_id: id,
    application_credential_name: name,
    application_credential_secret: secret,
  } = auth;
  if (secret) {
    return {
      identity: {
        methods: ["application_credential"],
        application_credential: id ? { id, secret } : { name, user, secret },
      },
    };
  }
  const projectId = auth.project_id ?? auth.tenant_id;
  return {
    identity: auth.token
      ? { methods: ["token"], token: { id: auth.token } }
      : { methods: ["password"], password: { user: { ...user, password: auth.password } } },
    scope: {
      project: projectId
        ? { id: projectId }
        : { name: auth.project_name ?? auth.tenant_name, domain: domain("project") },
    },
  };
}

/** What the checks read. The provider's own lookups can neither list nor tell "missing" from "forbidden". */
export class OpenStackApi {
  private readonly answers = new Map<string, Promise<unknown>>();
  private readonly dispatcher: EnvHttpProxyAgent;
  private token: Token = {};
  private tokenId = "";

  private constructor(private readonly cloud: Cloud) {
    const file = (key: string): string | undefined =>
      cloud.entry[key] ? readText(String(cloud.entry[key])) : undefined;
    const tls = { ca: cloud.caCert, cert: file("cert"), key: file("key"), rejectUnauthorized: !skipsTlsCheck(cloud) };
    this.dispatcher = new EnvHttpProxyAgent({ connect: tls, requestTls: tls });
  }

  static async signIn(cloud: Cloud): Promise<OpenStackApi> {
    const api = new OpenStackApi(cloud);
    const url = `${cloud.auth.auth_url?.replace(/(\/v3)?\/*$/, "")}/v3/auth/tokens`;
    const response = await api.request("POST", url, { auth: signInRequest(cloud.auth) });
    api.tokenId = response.headers.get("x-subject-token") ?? "";
    api.token = ((await response.json()) as { token: Token }).token;
    return api;
  }

  get projectId(): string {
    return this.token.project?.id ?? "";
  }

  /** Where this sign-in leads. Other users, passwords and addresses of the same project give the same. */
  get project(): string {
    const region = this.findEndpoint("network")?.region;
    return region ? `${this.projectId} in ${region}` : this.projectId;
  }

  endpoint(type: string): string | undefined {
    return this.findEndpoint(type)?.url;
  }

  private findEndpoint(type: string): { url: string; region?: string } | undefined {
    const region = regionOf(this.cloud);
    return this.token.catalog
      ?.find((service) => service.type === type)
      ?.endpoints.find((found) => found.interface === interfaceOf(this.cloud) && (!region || found.region === region));
  }

  /** The items of a listing such as `networks`, read once however many ask. */
  list<T>(service: Service, path: string, query: Record<string, string> = {}): Promise<T[]> {
    const url = `${this.url(service, path)}?${new URLSearchParams(query)}`;
    const read = async (): Promise<unknown> => {
      const body = (await (await this.request("GET", url)).json()) as Record<string, unknown>;
      return body[path.slice(path.lastIndexOf("/") + 1)];
    };
    if (!this.answers.has(url)) this.answers.set(url, read());
    return this.answers.get(url) as Promise<T[]>;
  }

  /** One request, whose answer is never kept. */
  async call<T>(method: "GET" | "POST", service: Service, path: string, body?: object): Promise<T> {
    return JSON.parse((await (await this.request(method, this.url(service, path), body)).text()) || "{}") as T;
  }

  async delete(service: Service, path: string): Promise<void> {
    await this.request("DELETE", this.url(service, path));
  }

  private url(service: Service, path: string): string {
    const endpoint = this.endpoint(service)?.replace(/\/+$/, "");
    if (!endpoint) throw new Error(`the cloud "${this.cloud.name}" lists no ${service} service in this region.`);
    return `${endpoint}${endpoint.endsWith(API_VERSIONS[service]) ? "" : API_VERSIONS[service]}/${path}`;
  }

  private async request(method: string, url: string, body?: object): Promise<Response> {
    const response = await fetch(url, {
      method,
      dispatcher: this.dispatcher,
      headers: {
        accept: "application/json",
        "content-type": "application/json",
        ...(this.tokenId && { "x-auth-token": this.tokenId }),
      },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(ANSWER_SECONDS * 1000),
    });
    if (response.ok) return response;
    // The body is left out: Keystone's may repeat what it was sent.
    await response.body?.cancel();
    throw new HttpError(response.status, `${url} answered ${response.status} ${response.statusText}`);
  }
}
