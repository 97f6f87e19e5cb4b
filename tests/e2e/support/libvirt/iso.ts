import { execFileSync } from "node:child_process";
import { folderWith } from "../../../support/files";

/** An ISO whose boot sector writes `words` to the serial port, and hands over to network boot, which takes a lease. */
export function bootableIso(words) {
  const code = [0xba, 0xf8, 0x03, ...[...Buffer.from(words)].flatMap((byte) => [0xb0, byte, 0xee]), 0xcd, 0x18];
  const folder = folderWith({ "boot.bin": Buffer.concat([Buffer.from(code)], 2048) });
  return execFileSync("xorriso", ["-as", "mkisofs", "-quiet", "-b", "boot.bin", "-no-emul-boot", folder], {
    stdio: "pipe",
  });
}
