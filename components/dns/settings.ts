import { host } from "../input/addresses";
import { domain, matching, oneOf, port, secretField } from "../input/fields";
import { Invalid } from "../input/invalid";
import { fileFor, required, section, withDefault } from "../input/schema";

export const DEFAULT_TTL = 300;

function normalizeTsigSecret(secret: string): string {
  if (!/^[A-Za-z0-9+/]+=*$/.test(secret.trim())) {
    throw new Invalid("is not base64. Give only what stands between the quotes after `secret` in the key file.");
  }
  return secret.trim();
}

export const tsigSchema = section({
  name: required(matching(/^[\w.-]+$/, "the name of a TSIG key"), "The key's name."),
  algorithm: withDefault(
    oneOf(["hmac-md5", "hmac-sha1", "hmac-sha224", "hmac-sha256", "hmac-sha384", "hmac-sha512"]),
    "hmac-sha256",
    "The key's algorithm.",
  ),
  secret: required(secretField(normalizeTsigSecret), "The key, in base64."),
  secretFile: fileFor("secret"),
});

export const rfc2136Schema = section({
  zone: required(domain, "The zone that holds the records."),
  server: required(host, "The zone's primary server."),
  port: withDefault(port, 53, "Its port."),
  tsig: required(tsigSchema, "The key that may update the zone."),
});
