import { generateKeyPairSync, type KeyObject, randomUUID } from "node:crypto";
import { servePlugin, type StandInType } from "./serve";

function opensshForm(publicKey: KeyObject): string {
  const { e = "", n = "" } = publicKey.export({ format: "jwk" });
  // The modulus has its top bit set, and SSH's integers are signed.
  const parts = [
    Buffer.from("ssh-rsa"),
    Buffer.from(e, "base64url"),
    Buffer.concat([Buffer.alloc(1), Buffer.from(n, "base64url")]),
  ];
  const framed = parts.flatMap((part) => [Buffer.from(part.length.toString(16).padStart(8, "0"), "hex"), part]);
  return `ssh-rsa ${Buffer.concat(framed).toString("base64")}\n`;
}

const privateKey: StandInType<{ algorithm: string; rsaBits?: number }> = {
  replacedBy: "all",
  secretOutputs: ["privateKeyPem", "privateKeyPemPkcs8"],
  async create({ algorithm, rsaBits = 2048 }) {
    if (algorithm !== "RSA") throw new Error("The stand-in plugin makes RSA keys only.");
    const pair = generateKeyPairSync("rsa", { modulusLength: rsaBits });
    const outputs = {
      privateKeyPem: pair.privateKey.export({ type: "pkcs1", format: "pem" }),
      privateKeyPemPkcs8: pair.privateKey.export({ type: "pkcs8", format: "pem" }),
      publicKeyPem: pair.publicKey.export({ type: "spki", format: "pem" }),
      publicKeyOpenssh: opensshForm(pair.publicKey),
    };
    return { id: randomUUID(), outputs };
  },
};

servePlugin("tls", { "tls:index/privateKey:PrivateKey": privateKey });
