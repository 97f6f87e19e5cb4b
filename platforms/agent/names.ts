import { sha256 } from "../../components/input/digest";
import { digestMark } from "../../components/run/mark";

/** `name-suffix`, or if that is too long its start and a hash, so that long names stay apart. */
export function fitted(name: string, suffix: string, longest = 63): string {
  const whole = `${name}-${suffix}`;
  if (whole.length <= longest) return whole;
  return `${name.slice(0, longest - suffix.length - 8)}-${sha256(whole).slice(0, 6)}-${suffix}`;
}

/** Apart from the control plane's namespace, which the operator deletes with all the Agents in it. */
export function usualAgentNamespace(namespace: string, cluster: string): string {
  return fitted(`${namespace}-${cluster}`, "agents");
}

const LONGEST_MACHINE_NAME = 47;

/** A machine's name in a cloud. It marks the machine as this very host of this stack, so that a retry finds it. */
export function machineName(owner: string, resourceName: string, hostname: string): string {
  return fitted(hostname, digestMark(8, owner, resourceName), LONGEST_MACHINE_NAME);
}
