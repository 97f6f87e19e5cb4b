import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Layout } from "../layout";
import { eventually, freePorts, startLogged } from "../processes";

export const S3_KEY = { accessKeyId: "SANDBOXACCESSKEY", secretAccessKey: "sandbox-secret-of-the-bucket" };

export interface S3Server {
  readonly url: string;
  /** The names in a folder of the bucket. */
  list(folder: string): Promise<string[]>;
  stop(): Promise<void>;
}

/** A real S3 server on loopback, SeaweedFS, with one bucket. It checks every request's signature. */
export async function startS3(layout: Layout, weed: string, bucket: string): Promise<S3Server> {
  const folder = layout.path("s3");
  mkdirSync(folder, { recursive: true });
  const credentials = [{ accessKey: S3_KEY.accessKeyId, secretKey: S3_KEY.secretAccessKey }];
  const identities = [{ name: "velero", credentials, actions: ["Read", "Write", "List", "Tagging"] }];
  writeFileSync(join(folder, "identities.json"), JSON.stringify({ identities }));
  const free = await freePorts(8);
  const ports = Object.fromEntries(
    ["master", "volume", "filer", "s3"]
      .flatMap((part) => [`${part}.port`, `${part}.port.grpc`])
      .map((flag, at) => [flag, free[at]]),
  );
  const flags = {
    ...ports,
    dir: folder,
    ip: "127.0.0.1",
    "ip.bind": "127.0.0.1",
    "master.peers": "none",
    "master.telemetry": false,
    "master.volumeSizeLimitMB": 16,
    "volume.max": 30,
    "volume.minFreeSpace": "1MiB",
    s3: true,
    "s3.config": join(folder, "identities.json"),
    "s3.port.iceberg": 0,
  };
  const args = Object.entries(flags).map(([flag, value]) => `-${flag}=${value}`);
  const server = startLogged([weed, "server", ...args], layout.path("logs", "s3.log"), {
    cwd: folder,
    env: { HOME: folder },
  });
  const ended = once(server, "exit");
  const kill = (): boolean => server.kill("SIGKILL");
  process.once("exit", kill);

  const files = `http://127.0.0.1:${ports["filer.port"]}/buckets/${bucket}`;
  const url = `http://127.0.0.1:${ports["s3.port"]}`;
  await eventually("the bucket", 120, async () => (await fetch(`${files}/`, { method: "POST" })).ok);
  await eventually("S3", 120, async () => (await fetch(`${url}/${bucket}`)).status === 403);
  return {
    url,
    async list(path) {
      const answer = await fetch(`${files}/${path}/`, { headers: { accept: "application/json" } });
      const { Entries } = (answer.ok ? await answer.json() : {}) as { Entries?: { FullPath: string }[] | null };
      return (Entries ?? []).map(({ FullPath }) => FullPath.replace(/.*\//, "")).sort();
    },
    async stop() {
      kill();
      await ended;
    },
  };
}
