import { createPrivateKey, X509Certificate } from "node:crypto";
import type { Input } from "@pulumi/pulumi";
import { type Field, secretField, textField } from "./fields";
import { Invalid } from "./invalid";
import { isPlainObject, valueAt } from "./json";
import { field } from "./schema";

/** Removes the indentation that all lines share, which text copied out of a YAML file has. */
export function dedent(text: string): string {
  const indents = text.match(/^[ \t]*(?=\S)/gm) ?? [""];
  const shared = indents.reduce((least, { length }) => Math.min(least, length), Infinity);
  return text.replace(new RegExp(`^[ \\t]{0,${shared}}`, "gm"), "");
}

/** Removes a byte-order mark and shared indentation, uses Unix line ends, and ends the text with one newline. */
export function tidyText(text: string): string {
  return `${dedent(text.replaceAll("\r\n", "\n")).trim()}\n`;
}

/** A password that is read from a file must not include the file's final newline. */
export function withoutLineEnd(password: string): string {
  return password.replace(/\r?\n$/, "");
}

function normalizePullSecret(text: string): string {
  const fix = 'It must be JSON such as {"auths":{"<registry>":{"auth":"..."}}}, as console.redhat.com gives it.';
  let parsed: unknown;
  try {
    parsed = JSON.parse(text.trim());
  } catch {
    throw new Invalid(`is not a pull secret: it is not JSON. ${fix}`);
  }
  const registries = valueAt(parsed, "auths");
  const logins = isPlainObject(registries) ? Object.values(registries) : [];
  if (!logins.some((login) => valueAt(login, "auth") || valueAt(login, "password"))) {
    throw new Invalid(`is not a pull secret: it holds no registry login. ${fix}`);
  }
  return `${JSON.stringify(parsed)}\n`;
}

function normalizeSshKeys(text: string): string {
  if (/PRIVATE KEY|PuTTY-User-Key-File/.test(text)) {
    throw new Invalid("is a private key. Give the public one, from the .pub file.");
  }
  const lines = text.split("\n").map((line) => line.trim());
  const keys = lines.filter((line) => line !== "" && !line.startsWith("#"));
  if (keys.length === 0 || !keys.every((key) => /^(ssh|ecdsa|sk)-[\w@.-]+\s+[\w+/]+=*(\s|$)/.test(key))) {
    throw new Invalid("is not an SSH public key. Give one key per line, such as `ssh-ed25519 AAAA...`.");
  }
  return tidyText(keys.join("\n"));
}

/** Whether every SSH key starts with `AAAA`, as real ones do. A placeholder may be rendered, but never deployed. */
export function holdsRealSshKeys(keys: string): boolean {
  return keys
    .trim()
    .split("\n")
    .every((line) => /^\S+\s+AAAA/.test(line));
}

export function normalizeCertificates(pasted: string): string {
  const text = tidyText(pasted.replace(/^[ \t]+|[ \t]+$/gm, ""));
  if (text.includes("PRIVATE KEY")) throw new Invalid("holds a private key. Give the certificates alone.");
  const blocks = text.match(/-----BEGIN CERTIFICATE-----[^-]*(-----END CERTIFICATE-----)?/g) ?? [];
  if (blocks.length === 0) throw new Invalid("holds no certificate. Give PEM text, with a BEGIN CERTIFICATE line.");
  blocks.forEach((block, index) => {
    try {
      new X509Certificate(block);
    } catch {
      throw new Invalid(`certificate ${index + 1} is damaged or cut short. Export it again in PEM form.`);
    }
  });
  return text;
}

function normalizePrivateKey(text: string): string {
  try {
    createPrivateKey(tidyText(text));
  } catch {
    throw new Invalid("is not a private key. Give one in PEM form, with no passphrase.");
  }
  return tidyText(text);
}

/** A password or a token. The line end with which an editor saves a file is no part of it. */
export const secretLine = secretField((secret, fromFile) => (fromFile ? withoutLineEnd(secret) : secret));

export const pullSecret = secretField(normalizePullSecret);

export const sshKey = secretField(normalizeSshKeys);

/** `false` lets one cluster opt out of the SSH key that its stack gives to the other clusters. */
export const sshKeyOrNone: Field<Input<string> | false> = field(
  { type: ["string", "boolean"], secret: true },
  (input) => {
    if (input === false || input === "false") return false;
    const { data, error } = sshKey.safeParse(input);
    if (error) throw new Invalid(error.issues[0]?.message);
    return data;
  },
);

export const certificates = textField(normalizeCertificates);

export const privateKey = secretField(normalizePrivateKey);
