import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { folderWith } from "./files";

/** A new self-signed certificate, for loopback unless told otherwise, and its key, in PEM form. */
export function selfSigned(altNames = "IP:127.0.0.1", commonName = "test", days = 365) {
  const folder = folderWith();
  const subject = ["-subj", `/CN=${commonName}`, "-addext", `subjectAltName=${altNames}`];
  const request = [
    "req",
    "-x509",
    "-newkey",
    "rsa:2048",
    "-nodes",
    "-days",
    String(days),
    "-keyout",
    "key",
    "-out",
    "cert",
    ...subject,
  ];
  execFileSync("openssl", request, { cwd: folder, stdio: "pipe" });
  return { cert: readFileSync(join(folder, "cert"), "utf8"), key: readFileSync(join(folder, "key"), "utf8") };
}
