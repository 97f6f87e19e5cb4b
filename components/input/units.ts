import { textField } from "./fields";
import { Invalid, show } from "./invalid";

const SECONDS_PER_UNIT: Record<string, number> = { h: 3600, m: 60, s: 1 };

/** The seconds in a duration such as `1h30m`. */
export function durationSeconds(input: string): number {
  const written = input.trim().toLowerCase();
  const parts = [...written.matchAll(/(\d+(?:\.\d+)?)([hms])/g)];
  const seconds = parts.reduce((sum, [, amount, unit = ""]) => sum + Number(amount) * (SECONDS_PER_UNIT[unit] ?? 0), 0);
  const wellFormed = written === "0" || (parts.length > 0 && parts.map(([part]) => part).join("") === written);
  if (!wellFormed || Math.abs(seconds - Math.round(seconds)) > 1e-6 || seconds > 1e9) {
    throw new Invalid(`${show(input)} is not a duration in whole seconds. Write one such as 90s, 10m or 1h30m.`);
  }
  return Math.round(seconds);
}

/** Formats a duration as Go does. The operator rewrites any other form, and the next apply then conflicts. */
export function formatDuration(seconds: number): string {
  const hours = seconds >= 3600 ? `${Math.floor(seconds / 3600)}h` : "";
  const minutes = seconds >= 60 ? `${Math.floor(seconds / 60) % 60}m` : "";
  return `${hours}${minutes}${seconds % 60}s`;
}

export const duration = textField((input) => formatDuration(durationSeconds(input)));

const BINARY_UNITS = ["", "Ki", "Mi", "Gi", "Ti", "Pi"];
const DECIMAL_UNITS = ["", "k", "M", "G", "T", "P"];

/** The number that a Kubernetes quantity such as `500m` or `8Gi` stands for. */
export function quantityValue(quantity: string): number {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?(?:e\d+)?)([A-Za-z]*)$/.exec(quantity) ?? [];
  if (unit === "m") return Number(amount) / 1000;
  if (BINARY_UNITS.includes(unit)) return Number(amount) * 1024 ** BINARY_UNITS.indexOf(unit);
  return DECIMAL_UNITS.includes(unit) ? Number(amount) * 1000 ** DECIMAL_UNITS.indexOf(unit) : NaN;
}

/** Formats a size as Kubernetes does. The operator would rewrite `8192Mi` to `8Gi`, and break an immutability rule. */
export function canonicalSize(input: string): string {
  const written = input.trim();
  let amount = Math.round(quantityValue(written));
  if (!/[kMGTPi]$/.test(written) || !Number.isSafeInteger(amount) || amount < 1024) {
    throw new Invalid(`${show(input)} is not a size. Write a number and a unit, such as 8Gi.`);
  }
  const [base, units] = written.endsWith("i") && amount % 1024 === 0 ? [1024, BINARY_UNITS] : [1000, DECIMAL_UNITS];
  let power = 0;
  for (; amount % base === 0 && power < units.length - 1; power++) amount /= base;
  if (power === 0) throw new Invalid(`${show(input)} is not a whole number of any unit. Round it.`);
  return `${amount}${units[power]}`;
}

export const size = textField(canonicalSize);
