import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { writeBastionPrograms } from "../../../sandbox/agent/bastion";
import { eventually, freePorts, startLogged } from "../../../sandbox/processes";
import { folderWith, writeFiles } from "../../support/files";

/** A real sshd on loopback, with the real dhcpd, curl and flock. The bastion's files lie under `root`. */
export async function startBastion(root = folderWith()) {
  const [port] = await freePorts(1);
  const keys = folderWith();
  const pair = (name) => {
    execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", join(keys, name)]);
    return { secret: readFileSync(join(keys, name), "utf8"), public: readFileSync(join(keys, `${name}.pub`), "utf8") };
  };
  const [host, user] = [pair("host"), pair("user")];
  const programs = writeBastionPrograms(root, { sudo: 'shift; exec "$@"' });
  writeFiles(keys, {
    sshd_config: `
      ListenAddress 127.0.0.1:${port}
      HostKey ${keys}/host
      AuthorizedKeysFile ${keys}/user.pub
      PidFile none
      UsePAM no
      StrictModes no
      PasswordAuthentication no
      SetEnv PATH=${programs}:/usr/sbin:/usr/bin:/bin HOME=${root}`,
  });
  if (process.getuid() === 0) mkdirSync("/run/sshd", { recursive: true });
  const server = startLogged(["/usr/sbin/sshd", "-D", "-e", "-f", join(keys, "sshd_config")], join(keys, "log"));
  await eventually("sshd", 30, () => readFileSync(join(keys, "log"), "utf8").includes("listening"));
  const paths = {
    dhcpConfigFile: join(root, "etc/dhcp/dhcpd.conf"),
    tftpDirectory: join(root, "var/lib/tftpboot"),
    httpDirectory: join(root, "var/www/html"),
  };
  return {
    root,
    strangersKey: user.public.trim(),
    /** The keys of `agent.bastion` that lead here. */
    config: {
      ...paths,
      command: ["ssh", "-F", "/dev/null"],
      host: "127.0.0.1",
      port,
      user: userInfo().username,
      privateKey: user.secret,
      hostKey: host.public.trim(),
    },
    dhcp: () => readFileSync(paths.dhcpConfigFile, "utf8"),
    grub: () => readFileSync(join(paths.tftpDirectory, "boot/grub2/grub.cfg"), "utf8"),
    /** Throws unless dhcpd and GRUB accept their files. */
    verify() {
      execFileSync("/usr/sbin/dhcpd", ["-t", "-cf", paths.dhcpConfigFile], { stdio: "pipe" });
      execFileSync("grub-script-check", [join(paths.tftpDirectory, "boot/grub2/grub.cfg")]);
    },
    stop: () => (server.kill("SIGKILL"), once(server, "exit")),
  };
}
