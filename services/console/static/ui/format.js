// Figures in words.

export const count = (number) => number.toLocaleString("en");

export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

export const percent = (share, digits = 1) => `${(share * 100).toFixed(digits)}%`;

/** A setting as the number that its user typed: 0.07 is 7, not 7.000000000000001. */
export const inPercent = (share) => Number((share * 100).toFixed(4));

export const fromPercent = (typed) => Number((typed / 100).toFixed(6));

export const plusMinus = (margin) => `±${inPercent(margin)}%`;

export const points = (change) => `${change <= -0.0005 ? "−" : "+"}${Math.abs(change * 100).toFixed(1)}`;

export const capitalised = (word) => word[0].toUpperCase() + word.slice(1);

/** A source's id may be a hash of 128 characters. Enough of it is kept to search for, as in the report. */
export const shortId = (name) => name.replace(/(?<![/=])\b([0-9a-f]{8})[0-9a-f]{24,}\b/g, "$1…");

export function duration(seconds) {
  if (seconds < 59.5) return `${Math.round(seconds)} s`;
  const minutes = Math.round(seconds / 60);
  if (minutes < 60) return `${minutes} min`;
  if (minutes % 60 === 0 || minutes >= 600) return `${count(Math.round(minutes / 60))} h`;
  return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export const moment = (iso) => new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
