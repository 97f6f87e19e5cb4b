import type { z } from "zod";
import { certificates, secretLine } from "../input/credentials";
import { objectName, text, textField } from "../input/fields";
import { Invalid } from "../input/invalid";
import { listAt } from "../input/lists";
import { fileFor, listOf, mapOf, optional, required, section, type Validator, withDefault } from "../input/schema";

const MOST_AUDIENCES = 10;

/** The API server compares this with each token's `iss` as text, so it stays as it was written. */
const issuerUrl = textField((input) => {
  const url = input.trim();
  if (!/^https:\/\/[^/\s?#@][^\s?#@]*$/.test(url) || !URL.canParse(url) || url.length > 512)
    throw new Invalid("is not an issuer's URL. Write one that starts with https://, and has no ?, # or @.");
  if (url.endsWith("/.well-known/openid-configuration"))
    throw new Invalid("is the URL of the discovery document. Remove /.well-known/openid-configuration.");
  return url;
});

const client = {
  clientID: required(text, "The id under which it is registered with the issuer."),
  extraScopes: optional(listOf(text), "Scopes to ask for besides `openid`, such as `email`."),
};

export const externalOidcSchema = section(
  {
    name: withDefault(text, "external", "The provider's name in the cluster's configuration."),
    issuerURL: required(issuerUrl, "The issuer's URL, exactly as its tokens have it in `iss`."),
    audiences: optional(listOf(text), "The values of `aud` that are accepted. They are the clients' ids unless set."),
    ca: optional(certificates, "The CA certificates of the issuer's server, in PEM form."),
    caFile: fileFor("ca"),
    usernameClaim: withDefault(text, "sub", "The claim that gives the user's name."),
    usernamePrefix: optional(
      text,
      "What stands before each user's name, or `none`. It is `<issuerURL>#` unless set, and none for the claim `email`.",
    ),
    groupsClaim: optional(text, "The claim that gives the user's groups."),
    groupsPrefix: optional(text, "What stands before each group's name."),
    requiredClaims: optional(mapOf(text, text), "Claims that a token must have, with their values."),
    console: optional(
      section({
        ...client,
        clientSecret: optional(secretLine, "The secret of that registration. Required unless its Secret is supplied."),
        clientSecretFile: fileFor("clientSecret"),
      }),
      "The confidential client with which the web console signs people in.",
    ),
    cli: optional(section(client), "The public client that the console names in its command for `oc login`."),
  },
  (oidc, validator) => {
    if (oidc.groupsPrefix && !oidc.groupsClaim && validator.valid("groupsClaim"))
      validator.refuse("groupsPrefix", "has no effect without groupsClaim. Add that, or remove this.");
    for (const path of ["audiences", "console.extraScopes", "cli.extraScopes"].filter((at) => validator.valid(at))) {
      const list = listAt(oidc, path);
      if (new Set(list).size < list.length) validator.refuse(path, "has an entry twice. Remove one.");
    }
    if (!validator.valid("audiences", "console", "cli")) return;
    const { length } = audiencesOf(oidc);
    if (length === 0) validator.refuse("audiences", "is required without a `console` or `cli` client. Give one.");
    if (length > MOST_AUDIENCES)
      validator.refuse("audiences", `has ${length} entries, and the limit is ${MOST_AUDIENCES}. Remove some.`);
  },
);

export type ExternalOidc = z.output<typeof externalOidcSchema>;

interface Audiences {
  readonly audiences?: string[];
  readonly cli?: { readonly clientID: string };
  readonly console?: { readonly clientID: string };
}

export function audiencesOf({ audiences, cli, console }: Audiences): string[] {
  return audiences ?? [...new Set([cli, console].flatMap((one) => one?.clientID ?? []))];
}

export const OIDC_OBJECT_ROLES = ["oidcCA", "oidcClientSecret"] as const;

export const oidcObjectNames = {
  oidcCA: optional(objectName, "The name in place of `<cluster>-oidc-ca`."),
  oidcClientSecret: optional(objectName, "The name in place of `<cluster>-oidc-console`."),
};

interface SignIn {
  readonly externalOIDC?: ExternalOidc;
  readonly identityProviders?: object;
  readonly suppliedObjects?: readonly string[];
}

/** Validates `externalOIDC` against the cluster's other keys. */
export function validateOidc({ externalOIDC, identityProviders, suppliedObjects }: SignIn, validator: Validator): void {
  if (!externalOIDC || !validator.isMap("externalOIDC")) return;
  // The operator accepts both, and then runs no OAuth server that could use an identity provider.
  if (validator.isMap("identityProviders") && Object.keys(identityProviders ?? {}).length > 0) {
    validator.refuse(
      "externalOIDC",
      "is set together with identityProviders, which need the OAuth server that it turns off. Keep one of the two.",
    );
  }
  if (!validator.valid("externalOIDC.console", "suppliedObjects") || !externalOIDC.console) return;
  if (!externalOIDC.console.clientSecret && !suppliedObjects?.includes("oidcClientSecret")) {
    validator.refuse(
      "externalOIDC.console.clientSecret",
      "is required. Give it, or list oidcClientSecret in suppliedObjects.",
    );
  }
}
