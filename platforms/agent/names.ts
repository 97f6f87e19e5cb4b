import { sha256 } from "../../components/input/digest";
import { digestMark } from "../../components/run/mark";

/** Returns `name-suffix`. If that is too long, `name` is cut and a hash is added, so that long names stay distinct. */
export function fitted(name: string, suffix: string, longest = 63): string {
  const whole = `${name}-${suffix}`;
  if (whole.length <= longest) return whole;
  return `${name.slice(0, longest - suffix.length - 8)}-${sha256(whole).slice(0, 6)}-${suffix}`;
}

/** Agents stay out of the control plane's namespace, because the operator deletes that with everything in it. */
export function usualAgentNamespace(namespace: string, cluster: string): string {
  return fitted(`${namespace}-${cluster}`, "agents");
}

const LONGEST_MACHINE_NAME = 47;

/** A machine's name in a cloud. It includes the mark of this stack and host, so that a retry finds the machine. */
export function machineName(owner: string, resourceName: string, hostname: string): string {
  return fitted(hostname, digestMark(8, owner, resourceName), LONGEST_MACHINE_NAME);
}
