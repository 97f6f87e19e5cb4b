import { hasStatus, unlessMissing } from "../run/http";
import { apiPath, type Collection, hasUsualPlural, type Kind, usualPlural, versionPath } from "./objects";

interface ResourceList {
  readonly resources?: readonly { readonly name: string; readonly kind: string }[];
}

/**
 * Finds the path of a kind. It tries the usual plural first, and asks the server's discovery only if that is refused.
 * `KubernetesObjectApi` of @kubernetes/client-node would do this too, but it takes 1.2 s to load, and every step is a
 * process of its own.
 */
export class Plurals {
  private readonly confirmed = new Map<string, string>();
  private readonly underWay = new Map<string, Promise<void>>();

  constructor(private readonly api: { request<T>(path: string, details: { once: boolean }): Promise<T> }) {}

  /**
   * A wrong plural gets a 404 or a 403, which callers read as "no objects" or "not allowed". So before passing on
   * either error, this looks up the plural and retries if the guess was wrong.
   */
  async send<T>(target: Collection & { name?: string }, send: (path: string) => Promise<T>, once = false): Promise<T> {
    const known = this.known(target);
    try {
      return await send(apiPath(target, known));
    } catch (error) {
      if (known || !hasStatus(error, 403, 404)) throw error;
      await this.discover(target.apiVersion, once);
      const plural = this.known(target);
      if (!plural || plural === usualPlural(target.kind)) throw error;
      return send(apiPath(target, plural));
    }
  }

  private known(kind: Kind): string | undefined {
    return hasUsualPlural(kind) ? usualPlural(kind.kind) : this.confirmed.get(`${kind.apiVersion} ${kind.kind}`);
  }

  /** Every identity may read discovery. A missing kind is not cached, since this run may install it. */
  private discover(apiVersion: string, once: boolean): Promise<void> {
    const ask = async (): Promise<void> => {
      const { resources = [] } =
        (await unlessMissing(this.api.request<ResourceList>(versionPath(apiVersion), { once }))) ?? {};
      // A subresource, such as `pods/status`, has its parent's kind.
      for (const { name, kind } of resources)
        if (!name.includes("/")) this.confirmed.set(`${apiVersion} ${kind}`, name);
    };
    const asked = this.underWay.get(apiVersion) ?? ask().finally(() => this.underWay.delete(apiVersion));
    this.underWay.set(apiVersion, asked);
    return asked;
  }
}
