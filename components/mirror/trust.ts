function certificatesIn(bundle: string): string[] {
  return bundle.match(/-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g) ?? [];
}

/** The certificates of `wanted` that `bundle` lacks, however either one breaks its lines. */
export function missingCertificates(bundle: string, wanted: string | undefined): string[] {
  const compact = (text: string): string => text.replace(/\s/g, "");
  const present = new Set(certificatesIn(bundle).map(compact));
  return certificatesIn(wanted ?? "").filter((certificate) => !present.has(compact(certificate)));
}

/** Adds the mirror's CA to a bundle. One that has it already keeps every byte, since new content may need a roll. */
export function withCa(bundle: string | undefined, caCert: string | undefined): string | undefined {
  const added = missingCertificates(bundle ?? "", caCert).map((certificate) => `${certificate}\n`);
  return added.length > 0 ? [bundle, ...added].join("") : bundle;
}
