import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { join } from "node:path";
import { eventually, freePorts, startLogged } from "../../../sandbox/processes";
import { folderWith, writeFiles } from "../../support/files";

/** A real bind9 on loopback with one zone, which a TSIG key may update. Designate adds more through `rndcPort`. */
export async function startBind(zone) {
  const [port, rndcPort] = await freePorts(2);
  const secret = randomBytes(32).toString("base64");
  const folder = folderWith();
  writeFiles(folder, {
    "update.key": `key "update" { algorithm hmac-sha256; secret "${secret}"; };\n`,
    zone: `$TTL 60\n@ SOA ns hostmaster 1 60 60 60 60\n@ NS ns\nns A 127.0.0.1\n`,
    "named.conf": `
      include "${folder}/update.key";
      controls { inet 127.0.0.1 port ${rndcPort} allow { 127.0.0.1; } keys { "update"; }; };
      options {
        directory "${folder}"; pid-file none; session-keyfile none;
        listen-on port ${port} { 127.0.0.1; }; listen-on-v6 { none; };
        recursion no; dnssec-validation no; notify no;
        allow-new-zones yes; request-ixfr no; allow-notify { 127.0.0.1; }; allow-transfer { 127.0.0.1; };
      };
      zone "${zone}" { type primary; file "zone"; update-policy { grant update zonesub ANY; }; };`,
  });
  const server = startLogged(
    ["/usr/sbin/named", "-g", "-4", "-n", "1", "-c", join(folder, "named.conf")],
    join(folder, "log"),
  );
  const keyFile = join(folder, "update.key");
  const dig = (name, type = "A") =>
    execFileSync("dig", ["@127.0.0.1", "-p", `${port}`, "+short", "+tries=1", "+time=2", name, type], {
      encoding: "utf8",
    })
      .split("\n")
      .filter(Boolean)
      .sort();
  await eventually("bind9", 30, () => dig(zone, "SOA").length > 0);
  return {
    port,
    rndcPort,
    keyFile,
    secret,
    dig,
    /** A stack's `dns` key. `seal` may turn the secret into a secure value. */
    config: (seal = (text) => text) => ({
      provider: "rfc2136",
      zone,
      server: "127.0.0.1",
      port,
      tsig: { name: "update", secret: seal(secret) },
    }),
    update: (command) =>
      execFileSync("nsupdate", ["-k", keyFile], {
        input: `server 127.0.0.1 ${port}\nzone ${zone}\nupdate ${command}\nsend\n`,
      }),
    stop: () => (server.kill("SIGKILL"), once(server, "exit")),
  };
}
