/** Numbers as people read them. Times and shares round as the command's do. */

/** @param {number} number */
export const count = (number) => number.toLocaleString('en-US', {maximumFractionDigits: 1});

/** @type {(number: number, noun: string) => string} */
export const several = (number, noun) => `${count(number)} ${noun}${number === 1 ? '' : 's'}`;

/**
 * A tie goes to the even digit.
 * @param {number} share
 */
export function percentage(share) {
  const isTie = Number.isInteger(4 * share) && !Number.isInteger(2 * share);
  return `${(isTie ? Math.round(5 * share) / 5 : share).toFixed(1)}%`;
}

/** @type {(part: number, whole: number) => string} */
export const percent = (part, whole) => percentage(whole ? 100 * part / whole : 0);

const units = ['ns', 'us', 'ms', 's'];

/**
 * To three digits. A tie goes up.
 * @param {number} time
 */
export function duration(time) {
  const ns = Math.round(time);
  /** @param {number} exponent */
  const digitsAt = (exponent) => Math.floor((ns + Math.floor(10 ** exponent / 2)) / 10 ** exponent);
  let exponent = 0;
  while (exponent < 9 && digitsAt(exponent) >= 1000) ++exponent;
  const decimals = (3 - exponent % 3) % 3;
  const digits = (digitsAt(exponent) / 10 ** decimals).toFixed(decimals);
  return `${digits} ${units[Math.ceil(exponent / 3)]}`;
}

/**
 * A moment, with the digits that tell it from one a `step` away, and the unit that suits `size`.
 * @param {number} time
 * @param {number} step
 */
export function instant(time, step, size = time) {
  const unit = Math.min(Math.floor(Math.log10(Math.max(size, 1)) / 3), 3);
  const decimals = Math.max(3 * unit - Math.floor(Math.log10(Math.max(step, 1))), 0);
  return `${(time / 1000 ** unit).toFixed(decimals)} ${units[unit]}`;
}

/** @type {(number: number, format: (size: number) => string) => string} */
export const signed = (number, format) =>
  (number < 0 ? '\u2212' : number > 0 ? '+' : '') + format(Math.abs(number));

/**
 * A counter's value.
 * @param {number} value
 */
export function amount(value) {
  const size = Math.abs(value);
  if (size >= 1e15 || (size !== 0 && size < 1e-3)) return value.toExponential(3);
  return value.toLocaleString('en-US',
      size < 1e5 ? {maximumSignificantDigits: 6} : {maximumFractionDigits: 0});
}

/**
 * The same name has the same in every report.
 * @param {string} name
 */
export function hashOf(name) {
  let hash = 0;
  for (const character of name) hash = (hash * 31 + (character.codePointAt(0) ?? 0)) % 9973;
  return hash;
}
