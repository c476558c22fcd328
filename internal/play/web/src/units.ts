const short = (value: number) => value.toLocaleString("en", { maximumSignificantDigits: 3 });

export function duration(microseconds: number): string {
  if (microseconds < 1e6) return `${(microseconds / 1e3).toFixed(microseconds < 1e4 ? 1 : 0)} ms`;
  if (microseconds < 120e6) return `${short(microseconds / 1e6)} s`;
  if (microseconds < 7200e6) return `${short(microseconds / 60e6)} min`;
  return `${short(microseconds / 3600e6)} h`;
}

function size(bytes: number): string {
  const units = ["B", "KiB", "MiB", "GiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1);
  return `${short(bytes / 1024 ** power)} ${units[power]}`;
}

/** An amount of a budget. The wall's is in nanoseconds. */
export function amount(budget: string, value: number): string {
  if (budget === "wall") return duration(value / 1e3);
  if (["memory", "output", "storage", "message"].includes(budget)) return size(value);
  return value.toLocaleString("en", value < 1e6 ? {} : { notation: "compact", compactDisplay: "long" });
}

export const moment = (time: string) =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });
