// Numbers and times as people read them.

export const whole = (number) => Math.round(number).toLocaleString("en");

export const count = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;

export function figure(number, digits, more = {}) {
  const magnitude = Math.abs(number);
  const extreme = magnitude >= 1e9 || (magnitude > 0 && magnitude < 1e-4);
  const notation = extreme ? "scientific" : "standard";
  const options = { maximumSignificantDigits: digits, notation, ...more };
  return number.toLocaleString("en", options).replace("-", "−");
}

export const signed = (number, fewest = 1) =>
  figure(number, 3, { signDisplay: "exceptZero", minimumSignificantDigits: fewest });

/** Nothing short of the whole reads as 100%. */
export const share = (fraction) =>
  `${fraction > 0.99 ? Math.floor(1000 * fraction) / 10 : Math.round(100 * fraction)}%`;

export function size(bytes) {
  const [unit, scale] = [["GB", 1e9], ["MB", 1e6], ["kB", 1e3]].find(([, s]) => bytes >= s) ?? [];
  return unit ? `${(bytes / scale).toFixed(1)} ${unit}` : `${bytes} B`;
}

export function span(seconds) {
  const units = [["day", 86400], ["hour", 3600], ["minute", 60]];
  const [unit, scale] = units.find(([, s]) => seconds >= 2 * s) ?? ["second", 1];
  return count(Math.max(Math.round(seconds / scale), 1), unit);
}

/** In the reader's time zone, with the date unless it is today's. */
export function moment(time, seconds = true) {
  const date = new Date(time);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString([], {
    ...(today ? {} : { month: "short", day: "numeric" }),
    hour: "2-digit",
    minute: "2-digit",
    second: seconds ? "2-digit" : undefined,
    hourCycle: "h23",
  });
}

export const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;
