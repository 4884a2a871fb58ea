/** What the parts of the page share. They do not know each other: they change this, and listen. */

import {data} from './data.js';

/** @template Value */
export class Shared {
  /** @type {(() => void)[]} */
  #listeners = [];

  /** @param {Value} value */
  constructor(value) { this.value = value; }

  /** @param {() => void} listener */
  listen(listener) { this.#listeners.push(listener); }

  /** @param {Value} value */
  set(value) {
    this.value = value;
    for (const listener of this.#listeners) listener();
  }
}

/** What is searched for, in lower case. */
export const query = new Shared('');
export const selectedRow = new Shared(/** @type {NameRow | undefined} */ (undefined));
/** Set to go to its moment in the timeline. */
export const wantedCall = new Shared(/** @type {SlowCall | undefined} */ (undefined));
/** Set to undo all zooms. */
export const reset = new Shared(true);

const lowerNames = data.names.map((name) => name.toLowerCase());

/** @param {number} name */
export const matches = (name) => lowerNames[name].includes(query.value);
