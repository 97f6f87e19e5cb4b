import { tidyText } from "./credentials";
import { matching, secretField } from "./fields";
import { Invalid } from "./invalid";

export const userName = matching(/^\w[\w.-]*$/, "a user's name");

export const remotePath = matching(
  /^(\/\.?[\w-][\w.-]*)+$/,
  "an absolute path of letters, digits and - _ . with no last slash",
);

export const hostKey = matching(
  /^(\S+ )?(ssh|ecdsa)-[\w-]+ AAAA[\w+/]+=*( .*)?$/,
  "one SSH host key. Give a line that `ssh-keyscan` prints, such as `ssh-ed25519 AAAA...`",
);

export const sshPrivateKey = secretField((key) => {
  if (/^-----BEGIN [A-Z ]*PRIVATE KEY-----/.test(key.trim())) return tidyText(key);
  throw new Invalid("is not a private key. Give the file that has no .pub ending.");
});
