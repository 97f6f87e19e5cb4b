import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { boolean } from "../../components/input/fields";
import { mapValues } from "../../components/input/json";
import { section } from "../../components/input/schema";
import { allReady, CheckedComponent, parseSettings, type Ready } from "../../components/run/component";
import { UNKNOWN } from "../../components/run/unknown";
import type { AzureNetwork } from "./azure-network";
import type { AzureResources } from "./azure-resources";
import {
  assignsRoles,
  identityShape,
  kmsSchema,
  parseKeyId,
  validateIdentity,
  type VaultKey,
} from "./identity-settings";
import type { ArmRefOf } from "./ids";
import { declareIssuer, issuerAccount } from "./issuer";
import { LinkedRoles } from "./linked-roles";
import { sdk } from "./sdk";
import { MARK_TAG } from "./settings";
import { generatedKey, suppliedKey } from "./signing-key";
import { distinctScopes, KMS_WORKLOAD, type Workload, WORKLOADS } from "./workloads";

const schema = section(
  { ...identityShape, kms: kmsSchema.optional(), imageRegistry: boolean.default(true), protect: boolean.optional() },
  validateIdentity,
);

export interface AzureIdentityArgs extends Readonly<z.input<z.ZodObject<typeof identityShape>>> {
  /**
   * The cluster's network. Its main resource group holds the identities and the issuer, and the roles are granted on
   * its groups. The identities and the issuer use the network's claim.
   */
  readonly network: AzureNetwork;
  /**
   * The key that encrypts etcd's secrets, which takes one more identity.
   * @default none: the cluster gets a key of its own, in a Secret
   */
  readonly kms?: z.input<typeof kmsSchema>;
  /**
   * Whether the cluster has the ImageRegistry capability. Without it, that identity gets no role.
   * @default true
   */
  readonly imageRegistry?: boolean;
  /**
   * Whether deleting a generated signing key fails.
   * @default false
   */
  readonly protect?: boolean;
}

/**
 * A tag on the kms identity, with the resource group of the vault on which the stack granted it a role. Once
 * `vaultResourceGroup` is removed from the config, no lookup could find that role without this tag.
 */
const VAULT_GROUP_TAG = `${MARK_TAG}_vault_group`;

interface Principal {
  readonly clientId: pulumi.Input<string>;
  /** Absent for a supplied identity that gets no roles. */
  readonly principalId?: pulumi.Input<string>;
}

/** What a cluster signs in to Azure with: its signing key, its OIDC issuer, and its identities with their roles. */
export class AzureIdentity extends CheckedComponent {
  readonly issuerURL: string;
  /** The signing key. It is absent if the issuer is supplied and its signing key is in a supplied Secret. */
  readonly signingKey?: pulumi.Output<string>;
  /** The identities' client ids, by their field in `workloadIdentities`. */
  readonly clientIds: Readonly<Record<string, pulumi.Input<string> | undefined>>;
  readonly kms?: VaultKey & { readonly clientId?: pulumi.Input<string> };
  readonly ready: Ready;
  /** The roles on supplied resources outside the cluster's groups. `azurePool` asks for those of its machines. */
  readonly linkedRoles: LinkedRoles;
  private readonly principalIds = new Map<string, pulumi.Input<string>>();
  private readonly network: AzureNetwork;
  private readonly settings: z.output<typeof schema>;
  private readonly resources: AzureResources;
  private readonly key: string;

  constructor(name: string, { network, ...args }: AzureIdentityArgs, opts?: pulumi.ComponentResourceOptions) {
    const key = `${network.key}.identity`;
    const settings = parseSettings(schema, args, key);
    super("AzureIdentity", name, network.management, network.claim?.serve(opts) ?? opts);
    this.network = network;
    this.settings = settings;
    this.key = key;
    this.resources = network.resourcesOf(this, name, key);

    const account = issuerAccount(network, settings.storageAccount);
    this.signingKey = settings.signingKey ? suppliedKey(settings.signingKey, network) : undefined;
    if (settings.issuerURL) {
      this.issuerURL = settings.issuerURL;
      const accountName = new URL(settings.issuerURL).hostname.split(".")[0] ?? "";
      if (/\.blob\./.test(settings.issuerURL))
        this.resources.leftOut(`${key}.issuerURL`, issuerAccount(network, accountName), "issuer-account");
    } else {
      this.signingKey ??= generatedKey(`${name}-signing-key`, network, {
        parent: this,
        protect: settings.protect || undefined,
      });
      this.issuerURL = declareIssuer(network, this.resources, account, this.signingKey);
    }

    this.clientIds = mapValues<Workload, pulumi.Input<string> | undefined>(WORKLOADS, (workload, field) => {
      const needsRole = field !== "imageRegistry" || settings.imageRegistry;
      return this.declare(field, workload, needsRole ? distinctScopes(workload, network.layout.roleScopes) : []);
    });
    this.kms = this.declareKms();
    this.linkedRoles = new LinkedRoles(network, this.resources, this.principalIds);
    this.ready = allReady(this.resources.ready(), this.linkedRoles.forAddress());
    this.registerOutputs();
  }

  /** Whether the identities are the user's own. */
  get isSupplied(): boolean {
    return Boolean(this.settings.workloadIdentities);
  }

  private get assignsRoles(): boolean {
    return assignsRoles(this.settings, Boolean(this.network.settings.resourceGroup));
  }

  private declareKms(): AzureIdentity["kms"] {
    const { cloud, key, existing } = this.network;
    if (!this.settings.kms) return undefined;
    const { keyID, vaultResourceGroup: resourceGroupName } = this.settings.kms;
    const vaultKey = parseKeyId(keyID);
    const vaultName = vaultKey.activeKey.keyVaultName;
    const vault = resourceGroupName ? cloud.place("keyvault:Vault", { resourceGroupName, vaultName }) : undefined;
    if (vault) void this.resources.given(`${key}.kms.vaultResourceGroup`, vault);
    void cloud.inspect(`${key}.kms`, "who may use the key", async (report) => {
      if (vault || this.settings.workloadIdentities) return;
      const identity = this.armRefOf(KMS_WORKLOAD);
      if (!(await existing)) {
        return report.warn(
          `${key}.kms`,
          `the control plane starts only once ${identity.names.resourceName} may use the key. Grant that when the identity exists, or for a Key Vault set vaultResourceGroup.`,
        );
      }
      const granted = (await cloud.find(identity))?.tags?.[VAULT_GROUP_TAG];
      if (granted) {
        report.error(
          `${key}.kms.vaultResourceGroup`,
          `cannot be removed: the cluster would lose its role on the vault, and could not read its secrets. Set it to ${granted}.`,
        );
      }
    });
    const tags = resourceGroupName ? { [VAULT_GROUP_TAG]: resourceGroupName } : undefined;
    return { ...vaultKey, clientId: this.declare("kms", KMS_WORKLOAD, vault ? [["vault", vault.id]] : [], tags) };
  }

  /** Declares one identity with its roles, and returns its client id. */
  private declare(
    field: string,
    workload: Workload,
    scopes: [role: string, id: string][],
    moreTags?: Record<string, string>,
  ): pulumi.Input<string> | undefined {
    const grants = scopes.map(([role, scope]) => ({
      role: `${workload.suffix}-on-${role}`,
      roleId: workload.role,
      scope,
    }));
    const supplied: Record<string, string | undefined> | undefined = this.settings.workloadIdentities;
    const principal = supplied
      ? this.findPrincipal(field, workload, supplied[field], this.assignsRoles && grants.length > 0)
      : this.createIdentity(workload, moreTags);
    if (this.assignsRoles && principal?.principalId) this.principalIds.set(field, principal.principalId);
    for (const grant of grants) {
      if (!this.assignsRoles) this.resources.notGranted(`${this.key}.assignRoles`, grant);
      else if (principal?.principalId)
        this.resources.grant(grant, principal.principalId, [this.network.groupOf(grant.scope)]);
    }
    return principal?.clientId;
  }

  private armRefOf({ suffix }: Workload): ArmRefOf<"managedidentity:UserAssignedIdentity"> {
    const { cloud, layout, settings } = this.network;
    const resourceName = `${settings.clusterName}-${suffix}-${settings.infraID}`;
    return cloud.place("managedidentity:UserAssignedIdentity", { ...layout.group.names, resourceName });
  }

  private createIdentity(workload: Workload, moreTags?: Record<string, string>): Principal {
    const { network, resources } = this;
    const { clusterName, location } = network.settings;
    const place = this.armRefOf(workload);
    const identity = resources.make(
      workload.suffix,
      place,
      { after: [network.groupOf(place.id)] },
      ({ name, names, tags, opts }) =>
        new (sdk.identity().UserAssignedIdentity)(name, { ...names, location, tags: { ...moreTags, ...tags } }, opts),
    );

    // Azure refuses to write or delete two credentials of one identity at once, so each follows the one before.
    let previous: Promise<pulumi.Resource> = identity;
    for (const [credential, account] of Object.entries(workload.accounts)) {
      const at = network.cloud.place("managedidentity:FederatedIdentityCredential", {
        ...place.names,
        federatedIdentityCredentialResourceName: `${clusterName}-${credential}`,
      });
      const trust = {
        issuer: this.issuerURL,
        subject: `system:serviceaccount:${workload.namespace}:${account}`,
        audiences: ["openshift"],
      };
      previous = resources.make(
        credential,
        at,
        { after: [previous], isOurs: () => true },
        ({ name, names, opts }) => new (sdk.identity().FederatedIdentityCredential)(name, { ...names, ...trust }, opts),
      );
    }
    const created = pulumi.output(identity);
    return {
      clientId: created.apply(({ clientId }) => clientId),
      principalId: created.apply(({ principalId }) => principalId),
    };
  }

  private findPrincipal(
    field: string,
    workload: Workload,
    clientId: string | undefined,
    getsRoles: boolean,
  ): Principal | undefined {
    const { cloud } = this.network;
    const key = `${this.key}.workloadIdentities`;
    this.resources.leftOut(key, this.armRefOf(workload), workload.suffix);
    if (!clientId) return undefined;
    if (!getsRoles) return { clientId };
    const principalId = cloud.inspect(key, "their principals", async (report) => {
      // A role can only be assigned to the principal's id, so being forbidden to look that up is an error here.
      const found = await cloud
        .findInEntra<{ objectId: string }>("ServicePrincipal", { clientId })
        .catch((error: Error) => {
          throw new Error(
            `${error.message}. Let this identity read Entra's applications, or set \`assignRoles: false\`.`,
          );
        });
      if (!found)
        report.error(`${key}.${field}`, `the tenant has no identity with the client id ${clientId}. Correct it.`);
      return found?.objectId;
    });
    return { clientId, principalId: principalId.then((id) => id ?? UNKNOWN) };
  }
}
