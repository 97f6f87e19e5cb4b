import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import tls from "node:tls";

// kubectl and Pulumi's providers are Go programs, which trust the system's store. Node trusts only a list of its own.

/** Where Go's crypto/x509 looks on Linux. It takes the first bundle that exists, and every folder. */
const BUNDLES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/pki/tls/cacert.pem",
  "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
  "/etc/ssl/cert.pem",
];
const FOLDERS = ["/etc/ssl/certs", "/etc/pki/tls/certs"];

const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

export interface Trust {
  readonly ca: string[];
  readonly allowPartialTrustChain: true;
}

/** Like Go, this skips a file or folder that it cannot read. */
function orNothing(read: () => string[]): string[] {
  try {
    return read();
  } catch {
    return [];
  }
}

function systemAuthorities(): string[] {
  const { SSL_CERT_FILE, SSL_CERT_DIR, NODE_EXTRA_CA_CERTS } = process.env;
  const inFolders = (SSL_CERT_DIR ? SSL_CERT_DIR.split(":") : FOLDERS).flatMap((folder) =>
    orNothing(() => readdirSync(folder).map((name) => join(folder, name))),
  );
  const inFiles = [SSL_CERT_FILE || BUNDLES.find(existsSync), NODE_EXTRA_CA_CERTS, ...inFolders].flatMap((file) =>
    file ? orNothing(() => readFileSync(file, "utf8").match(CERTIFICATE) ?? []) : [],
  );
  // From Node 22.15 on, this also reads the stores of macOS and Windows, which are not files.
  const { getCACertificates } = tls as { getCACertificates?: (store: "system") => string[] };
  return [...new Set([...inFiles, ...(getCACertificates?.("system") ?? []), ...tls.rootCertificates])];
}

/** TLS options that trust only the given authority, which need not be a root. Without one, they trust the system's. */
export function trustIn(authority: string | undefined): Trust {
  return { ca: authority ? [authority] : systemAuthorities(), allowPartialTrustChain: true };
}
