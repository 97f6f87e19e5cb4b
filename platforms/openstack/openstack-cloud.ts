import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { UUID } from "../../components/input/fields";
import { readText } from "../../components/input/files";
import { messageOf } from "../../components/input/invalid";
import { mapValues } from "../../components/input/json";
import {
  CheckedComponent,
  type ComponentArgs,
  parentBeforeChecks,
  parseSettings,
  type Ready,
} from "../../components/run/component";
import { failure } from "../../components/run/failure";
import { FirstPlace, FORGET_HINT } from "../../components/run/first-place";
import { Guards } from "../../components/run/guards";
import { hasStatus, unlessMissing } from "../../components/run/http";
import { textMark } from "../../components/run/mark";
import { passiveOperation } from "../../components/run/operation";
import type { Report, Scope } from "../../components/run/scope";
import { step } from "../../components/run/step";
import { UNKNOWN } from "../../components/run/unknown";
import { resolveInputs } from "../../components/run/values";
import { OpenStackApi, type Service } from "./api";
import {
  type Cloud,
  ignoredRegionValues,
  interfaceOf,
  misreadByProvider,
  readCloud,
  regionOf,
  skipsTlsCheck,
  unseenByProvider,
} from "./clouds";
import { environmentProblem, projectProblem, riskyVariables } from "./environment";
import { sdk } from "./sdk";
import { cloudSchema } from "./settings";
import { OPENSTACK_STEPS } from "./step-list";

export interface OpenStackCloudArgs extends Readonly<z.input<typeof cloudSchema>>, ComponentArgs {
  /** The `ManagementCluster`, or another scope whose checks gate what is made in this cloud. */
  readonly scope: Scope;
}

export interface Network {
  readonly id: string;
  readonly name: string;
}

/** The `FirstPlace` that remembers the project is not the component's child, so it needs aliases of its own. */
function projectAlias(alias: pulumi.Input<pulumi.URN | pulumi.Alias>): pulumi.Output<pulumi.URN | pulumi.Alias> {
  return pulumi.output(alias).apply((former) => {
    if (typeof former === "string")
      return `${former.replace("hypershift:index:OpenStackCloud::", "command:local:Command::")}-project`;
    return { ...former, ...(former.name && { name: `${former.name}-project` }) } as pulumi.Alias;
  });
}

/** One project in one OpenStack cloud: the provider, and the lookups that the checks make. */
export class OpenStackCloud extends CheckedComponent {
  readonly scope: Scope;
  readonly key: string;
  readonly provider: pulumi.ProviderResource;
  /** The credentials that clusters get unless they have their own. */
  readonly clusterCredentials: Cloud;
  /** The `externalNetwork` setting. */
  readonly chosenNetwork?: string;
  private readonly api: Promise<OpenStackApi | undefined>;
  private readonly guards: Guards;
  private readonly cloud: Cloud;
  private isProviderChecked = false;
  private network?: Promise<Network | undefined>;

  constructor(
    name: string,
    { scope, configKey = name, ...args }: OpenStackCloudArgs,
    opts?: pulumi.ComponentResourceOptions,
  ) {
    const settings = parseSettings(cloudSchema, args, configKey);
    super("OpenStackCloud", name, scope, opts);
    const cloud = readCloud(settings);
    this.cloud = cloud;
    this.scope = scope;
    this.key = configKey;
    this.chosenNetwork = settings.externalNetwork;
    this.clusterCredentials = settings.clusterCredentials ? readCloud(settings.clusterCredentials) : cloud;
    this.provider = this.createProvider(name, cloud, settings.caCert);
    const signedIn = scope.check(configKey, "the cloud", (report) => this.signIn(cloud, report));
    const place = new FirstPlace(
      `${name}-project`,
      scope,
      signedIn.then((api) => api?.project),
      {
        parent: parentBeforeChecks(name, scope, opts?.parent),
        aliases: opts?.aliases?.map(projectAlias),
      },
    );
    this.api = scope.check(configKey, "its project", async (report) => {
      const move = await place.moved();
      if (!move) return signedIn;
      report.error(`${configKey}.cloud`, `${projectProblem(cloud.name, move.to, move.from)} ${FORGET_HINT}`);
      return undefined;
    });
    if (settings.clusterCredentials) this.checkCredentials(`${configKey}.clusterCredentials`, this.clusterCredentials);
    const risky = cloud.fromStack ? riskyVariables(cloud) : undefined;
    const guardArgs = { cloud: cloud.name, risky, caCert: settings.caCert, project: place.value };
    this.guards = new Guards(`${name}-guard`, (guardName, dependsOn) =>
      step(
        guardName,
        { step: OPENSTACK_STEPS["same-openstack-project"], actions: ["remove"], args: guardArgs },
        { parent: this, dependsOn },
      ),
    );
    // The first guard is declared even if it covers nothing, so that later guards always get the same numbers.
    this.guards.cover(Promise.resolve([]));
    this.registerOutputs();
  }

  /** A `check` that reads the cloud. It does not run if the sign-in failed. */
  inspect<T>(
    key: string,
    subject: string,
    run: (api: OpenStackApi, report: Report) => Promise<T>,
  ): Promise<T | undefined> {
    return this.scope.check(key, subject, async (report) => {
      const api = await this.api;
      return api && run(api, report);
    });
  }

  /** Checks a cluster's credentials. With a wrong password or project, its controllers would lose its machines. */
  checkCredentials(key: string, credentials: Cloud): void {
    void this.inspect(key, "the credentials", async (api, report) => {
      try {
        const problem = projectProblem(credentials.name, (await OpenStackApi.signIn(credentials)).project, api.project);
        if (problem) report.error(key, problem);
      } catch (error) {
        // Only a 401 is an error, since the credentials may name an address that only the management cluster reaches.
        report[hasStatus(error, 401) ? "error" : "warn"](
          key,
          `could not sign in to "${credentials.name}": ${messageOf(error)}. Check them.`,
        );
      }
    });
  }

  /** Makes `destroy` confirm that it signs in to this stack's project before it deletes these. */
  guard(resources: Ready): void {
    this.guards.cover(resources);
    // The provider's sign-in is checked here, since it matters only once the stack makes something in the cloud.
    if (this.isProviderChecked) return;
    this.isProviderChecked = true;
    void this.scope.check(this.key, "the provider's sign-in", async (report) => {
      const [unseen, misread] = [unseenByProvider(this.cloud), misreadByProvider(this.cloud)];
      if (unseen) report.error(`${this.key}.cloud`, unseen);
      for (const warning of [misread, ignoredRegionValues(this.cloud)])
        if (warning) report.warn(`${this.key}.cloud`, warning);
    });
  }

  /** The ownership mark for a resource's description or tag. The owner is this stack unless another is given. */
  mark(resourceName: string, owner = this.scope.owner): string {
    return textMark(owner, resourceName);
  }

  /**
   * Confirms that a resource which the checks did not find exists now. If it does not, it is in the state and was
   * deleted by hand, which Pulumi notices only in a refresh. The run then fails with the message `ifGone`.
   */
  async confirmMade(
    resource: pulumi.CustomResource,
    service: Service,
    pathOf: (id: string) => string,
    ifGone: string,
  ): Promise<void> {
    const [api, id] = await Promise.all([this.api, resolveInputs(resource.id)]);
    if (!api || !id || id === UNKNOWN || passiveOperation()) return;
    const found = await unlessMissing(api.call("GET", service, pathOf(id))).catch((error: unknown) => {
      throw failure(`${this.key}: ${messageOf(error)}. Run the same command again.`);
    });
    if (!found) throw failure(ifGone);
  }

  /** The chosen external network, or the cloud's only one. */
  externalNetwork(): Promise<Network | undefined> {
    const { chosenNetwork: chosen } = this;
    const key = `${this.key}.externalNetwork`;
    return (this.network ??= this.inspect(key, "the external network", async (api, report) => {
      const networks = await api.list<Network>("network", "networks", { "router:external": "true" });
      const matches = networks.filter(
        ({ id, name }) => !chosen || (UUID.test(chosen) ? id === chosen.toLowerCase() : name === chosen),
      );
      if (matches.length === 1) return matches[0];
      const choices = (matches.length > 0 ? matches : networks).map(({ id, name }) => `${name} (${id})`).join(", ");
      const found = `the cloud has ${matches.length || "no"} external network${matches.length ? "s" : ""}${chosen ? ` "${chosen}"` : ""}`;
      report.error(key, choices ? `${found}. Set this to one of: ${choices}.` : `${found}. Ask its operator for one.`);
      return undefined;
    }));
  }

  private async signIn(cloud: Cloud, report: Report): Promise<OpenStackApi | undefined> {
    const problem = environmentProblem(cloud.name, riskyVariables(cloud));
    if (problem) report.error(`${this.key}.cloud`, problem);
    try {
      return await OpenStackApi.signIn(cloud);
    } catch (error) {
      const fix = hasStatus(error, 429, 503)
        ? "The cloud is busy. Run this again later."
        : "Check its auth_url, credentials and cacert.";
      report.error(`${this.key}.cloud`, `could not sign in to "${cloud.name}": ${messageOf(error)}. ${fix}`);
      return undefined;
    }
  }

  /** Every setting that the provider would take from an `OS_*` variable is given, if only as an empty text. */
  private createProvider(name: string, cloud: Cloud, caCert: string | undefined): pulumi.ProviderResource {
    const { auth, entry, fromStack } = cloud;
    const clientFile = (key: string): string | undefined => (entry[key] ? readText(String(entry[key])) : undefined);
    const credentials = (): Record<string, string | undefined> => ({
      authUrl: auth.auth_url,
      userName: auth.username,
      userId: auth.user_id,
      password: auth.password,
      token: auth.token,
      tenantId: auth.project_id ?? auth.tenant_id,
      tenantName: auth.project_name ?? auth.tenant_name,
      userDomainName: auth.user_domain_name,
      userDomainId: auth.user_domain_id,
      projectDomainName: auth.project_domain_name,
      projectDomainId: auth.project_domain_id,
      domainName: auth.domain_name,
      domainId: auth.domain_id,
      applicationCredentialId: auth.application_credential_id,
      applicationCredentialName: auth.application_credential_name,
      applicationCredentialSecret: auth.application_credential_secret,
      cert: clientFile("cert"),
      key: clientFile("key"),
    });
    const { Provider } = sdk.provider();
    return new Provider(
      `${name}-provider`,
      {
        ...(fromStack
          ? mapValues(credentials(), (value) => (value ? pulumi.secret(value) : ""))
          : { cert: "", key: "" }),
        cloud: fromStack ? "" : cloud.name,
        cacertFile: (fromStack ? cloud.caCert : caCert) ?? "",
        region: regionOf(cloud),
        endpointType: interfaceOf(cloud),
        insecure: skipsTlsCheck(cloud),
        allowReauth: true,
        delayedAuth: true,
        swauth: false,
      },
      { parent: this },
    );
  }
}
