import { type Dispatcher, fetch, type Headers } from "undici";
import { readText } from "../../components/input/files";
import { valueAt } from "../../components/input/json";
import { systemDispatcher } from "../../components/run/dispatcher";
import { HttpError, unlessMissing, withRetries } from "../../components/run/http";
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

interface Reply {
  readonly headers: Headers;
  readonly answer: unknown;
}

/** Nova and Neutron give the next page in `<collection>_links`, Glance in `next`, and Designate in `links.next`. */
function nextMarker(page: unknown, collection: string): string | null {
  const links = valueAt(page, `${collection}_links`) as { rel: string; href: string }[] | undefined;
  const next = links?.find(({ rel }) => rel === "next")?.href ?? valueAt(page, "next") ?? valueAt(page, "links.next");
  return typeof next === "string" ? new URLSearchParams(next.split("?")[1]).get("marker") : null;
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

/** The checks' OpenStack client. The provider's own lookups can neither list nor tell "missing" from "forbidden". */
export class OpenStackApi {
  private readonly answers = new Map<string, Promise<unknown>>();
  private readonly dispatcher: Dispatcher;
  private token: Token = {};
  private tokenId = "";

  private constructor(private readonly cloud: Cloud) {
    const file = (key: string): string | undefined =>
      cloud.entry[key] ? readText(String(cloud.entry[key])) : undefined;
    const tls = {
      authority: cloud.caCert,
      cert: file("cert"),
      key: file("key"),
      rejectUnauthorized: !skipsTlsCheck(cloud),
    };
    this.dispatcher = systemDispatcher(tls, ANSWER_SECONDS);
  }

  static async signIn(cloud: Cloud): Promise<OpenStackApi> {
    const api = new OpenStackApi(cloud);
    const url = `${cloud.auth.auth_url?.replace(/(\/v3)?\/*$/, "")}/v3/auth/tokens`;
    // This POST is safe to retry, since an extra token does no harm.
    const { headers, answer } = await api.request("POST", url, { auth: signInRequest(cloud.auth) }, true);
    api.tokenId = headers.get("x-subject-token") ?? "";
    api.token = (answer as { token: Token }).token;
    return api;
  }

  get projectId(): string {
    return this.token.project?.id ?? "";
  }

  /** The project and region of this sign-in. Any user, password or auth URL of that project gives the same text. */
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

  /** The items of a listing such as `networks`. Each listing is read only once. */
  list<T>(service: Service, path: string, query: Record<string, string> = {}): Promise<T[]> {
    const url = `${this.url(service, path)}?${new URLSearchParams(query)}`;
    if (!this.answers.has(url)) this.answers.set(url, this.readPages(url, path.slice(path.lastIndexOf("/") + 1)));
    return this.answers.get(url) as Promise<T[]>;
  }

  /**
   * Takes only the marker from a next-page link: behind a proxy the link may name an internal address, and the token
   * must not be sent there.
   */
  private async readPages(first: string, collection: string): Promise<unknown[]> {
    const [url, items, markers] = [new URL(first), [] as unknown[], new Set<string>()];
    for (;;) {
      const { answer } = await this.request("GET", url.href);
      items.push(...(valueAt(answer, collection) as unknown[]));
      const marker = nextMarker(answer, collection);
      if (!marker || markers.has(marker)) return items;
      markers.add(marker);
      url.searchParams.set("marker", marker);
    }
  }

  /** Sends one request. Unlike `list`, it never caches the answer. */
  async call<T>(method: "GET" | "POST", service: Service, path: string, body?: object): Promise<T> {
    return (await this.request(method, this.url(service, path), body)).answer as T;
  }

  async delete(service: Service, path: string): Promise<void> {
    await unlessMissing(this.request("DELETE", this.url(service, path)));
  }

  private url(service: Service, path: string): string {
    const endpoint = this.endpoint(service)?.replace(/\/+$/, "");
    if (!endpoint) throw new Error(`the cloud "${this.cloud.name}" lists no ${service} service in this region.`);
    return `${endpoint}${endpoint.endsWith(API_VERSIONS[service]) ? "" : API_VERSIONS[service]}/${path}`;
  }

  private request(method: string, url: string, body?: object, idempotent = method !== "POST"): Promise<Reply> {
    return withRetries(() => this.requestOnce(method, url, body), { idempotent });
  }

  private async requestOnce(method: string, url: string, body?: object): Promise<Reply> {
    const response = await fetch(url, {
      method,
      dispatcher: this.dispatcher,
      headers: {
        accept: "application/json",
        "content-type": "application/json",
        ...(this.tokenId && { "x-auth-token": this.tokenId }),
      },
      body: body && JSON.stringify(body),
    });
    const { ok, headers, status, statusText } = response;
    if (ok) return { headers, answer: JSON.parse((await response.text()) || "{}") };
    // The error leaves out the response's body, since Keystone's may repeat the credentials that it was sent.
    await response.body?.cancel();
    throw new HttpError(status, `${url} answered ${status} ${statusText}`, headers.get("retry-after"));
  }
}
