// The part of a HostedCluster's `configuration` that hands sign-in to an external issuer.

export type OidcClient = {
  clientID: string;
  clientSecret?: { name: string };
  componentName: string;
  componentNamespace: string;
  extraScopes?: string[];
};

export type OidcProvider = {
  name: string;
  issuer: { issuerURL: string; audiences: string[]; issuerCertificateAuthority?: { name: string } };
  claimMappings?: {
    username?: { claim?: string; prefixPolicy?: string; prefix?: { prefixString: string } };
    groups?: { claim?: string; prefix?: string };
  };
  claimValidationRules?: { type: string; requiredClaim?: { claim: string; requiredValue: string } }[];
  oidcClients?: OidcClient[];
};

export type Authentication = { type?: string; oidcProviders?: OidcProvider[] };
