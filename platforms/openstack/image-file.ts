import { createHash, type Hash } from "node:crypto";
import { createReadStream, createWriteStream } from "node:fs";
import { mkdir, open, rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import { download } from "../../components/run/dispatcher";

export interface ImageSource {
  readonly url?: string;
  readonly file?: string;
  readonly sha256: string;
}

async function openSource({ url, file = "" }: ImageSource): Promise<Readable> {
  if (!url) return createReadStream(file);
  const { body } = await download(url, { headers: { "accept-encoding": "identity" } });
  return body ? Readable.fromWeb(body) : Readable.from([]);
}

function hashing(hash: Hash): (chunks: AsyncIterable<Buffer>) => AsyncGenerator<Buffer> {
  return async function* (chunks) {
    for await (const chunk of chunks) {
      hash.update(chunk);
      yield chunk;
    }
  };
}

/** Looks at the first two bytes, since mirrors serve RHCOS with no content type that says it is gzipped. */
async function isGzipped(path: string): Promise<boolean> {
  const file = await open(path);
  const { buffer } = await file.read(Buffer.alloc(2), 0, 2).finally(() => file.close());
  return buffer.readUInt16BE() === 0x1f8b;
}

/** Leaves the unpacked image at `target`, or throws and leaves nothing. */
export async function fetchImage(source: ImageSource, target: string): Promise<void> {
  const received = `${target}.part`;
  const [asGiven, unpacked] = [createHash("sha256"), createHash("sha256")];
  await mkdir(dirname(target), { recursive: true });
  try {
    await pipeline(await openSource(source), hashing(asGiven), createWriteStream(received));
    const gzipped = await isGzipped(received);
    if (gzipped)
      await pipeline(createReadStream(received), createGunzip(), hashing(unpacked), createWriteStream(target));
    else await rename(received, target);
    const checksums = [asGiven, ...(gzipped ? [unpacked] : [])].map((hash) => hash.digest("hex"));
    if (!checksums.includes(source.sha256)) throw new Error(`its checksum is ${checksums[0]}, not ${source.sha256}`);
  } catch (error) {
    await rm(target, { force: true });
    throw error;
  } finally {
    await rm(received, { force: true });
  }
}
