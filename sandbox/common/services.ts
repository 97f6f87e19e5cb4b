import type { KubeObject } from "./kubernetes";

// What the stand-ins read of a Service, after core/v1/types.go of kubernetes/api.

export type Service = KubeObject<
  {
    type?: string;
    selector?: Record<string, string>;
    ports?: { port: number; targetPort?: number | string; nodePort?: number; protocol?: string }[];
    loadBalancerIP?: string;
    loadBalancerClass?: string;
  },
  { loadBalancer?: { ingress?: { ip?: string }[] } }
>;

/** A Service with no selector selects no pod. */
export function selectsPod({ spec }: Service, labels: Record<string, unknown>): boolean {
  const selector = Object.entries(spec?.selector ?? {});
  return selector.length > 0 && selector.every(([key, value]) => labels[key] === value);
}

export function httpsPort({ spec }: Service): { targetPort?: number | string; nodePort?: number } | undefined {
  return spec?.ports?.find(({ port, protocol }) => port === 443 && protocol === "TCP");
}

export function addressOf({ status }: Service): string | undefined {
  return status?.loadBalancer?.ingress?.[0]?.ip;
}
