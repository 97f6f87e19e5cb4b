import { host } from "./addresses";
import { commandLine } from "./command-line";
import { tidyText } from "./credentials";
import { matching, port, secretField } from "./fields";
import { Invalid } from "./invalid";
import { fileFor, optional, required, withDefault } from "./schema";

const userName = matching(/^\w[\w.-]*$/, "a user's name");

export const remotePath = matching(
  /^(\/\.?[\w-][\w.-]*)+$/,
  "an absolute path of letters, digits and - _ . with no last slash",
);

const hostKey = matching(
  /^(\S+ )?(ssh|ecdsa)-[\w-]+ AAAA[\w+/]+=*( .*)?$/,
  "one SSH host key. Give a line that `ssh-keyscan` prints, such as `ssh-ed25519 AAAA...`",
);

const privateKey = secretField((key) => {
  if (/^-----BEGIN [A-Z ]*PRIVATE KEY-----/.test(key.trim())) return tidyText(key);
  throw new Invalid("is not a private key. Give the file that has no .pub ending.");
});

export const sshShape = {
  host: required(host, "Where its SSH server is reached."),
  port: withDefault(port, 22, "That server's port."),
  user: withDefault(userName, "root", "Who logs in. Any other user than root needs `sudo` without a password."),
  privateKey: optional(privateKey, "The key to log in with, with no passphrase, in place of the caller's own."),
  privateKeyFile: fileFor("privateKey"),
  hostKey: optional(hostKey, "Its public host key, in place of the caller's known_hosts."),
  hostKeyFile: fileFor("hostKey"),
  command: withDefault(commandLine, "ssh", "The SSH client, with any options, such as `ssh -J jump.example.com`."),
};
