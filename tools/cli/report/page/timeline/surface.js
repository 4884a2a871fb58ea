/** Canvases, and the colours that the style sheet gives them. */

import {$} from '../dom.js';
import {colours} from './model.js';

function readTheme() {
  const style = getComputedStyle(document.documentElement);
  /** @param {string} name */
  const read = (name) => style.getPropertyValue(`--${name}`).trim();
  return {
    text: read('text'), dim: read('dim'), line: read('line'), page: read('page'),
    card: read('card'), accent: read('accent'), guilty: read('slower'),
    holder: read('warning-line'),
    spans: Array.from({length: colours},
        (_, at) => `hsl(${at * 360 / colours + 15} ${read('span')})`),
  };
}

export const theme = readTheme();
export const refreshTheme = () => Object.assign(theme, readTheme());

export const font = '11px system-ui, sans-serif';

/**
 * Clears a canvas, and gives it as many pixels as the screen has for it.
 * @param {string} id
 * @param {{from: number, to: number}} times at its two edges
 * @returns {Surface}
 */
export function surfaceOf(id, {from, to}) {
  const canvas = /** @type {HTMLCanvasElement} */ ($(id));
  const {clientWidth: width, clientHeight: height} = canvas;
  const [across, down] = [width, height].map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) {
    [canvas.width, canvas.height] = [across, down];
  }
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = font;
  pen.textBaseline = 'middle';
  const scale = width / (to - from);
  // Far outside, a canvas loses its precision.
  return {pen, width, height,
    x: (time) => Math.min(Math.max((time - from) * scale, -1e4), width + 1e4)};
}

/**
 * Cut to fit, or not at all if too little would be left.
 * @type {(pen: CanvasRenderingContext2D, text: string, x: number, y: number, room: number) => void}
 */
export function write(pen, text, x, y, room) {
  if (room < 18) return;
  const start = text.slice(0, room / 2);
  const fitting = Math.floor(start.length * room / pen.measureText(start).width);
  pen.fillText(fitting >= text.length ? text : `${text.slice(0, fitting - 1)}\u2026`, x, y, room);
}

/** Stripes stand for what is merged, here as in the flame graph. */
export function stripes(/** @type {CanvasRenderingContext2D} */ pen, /** @type {string} */ colour) {
  const tile = document.createElement('canvas');
  tile.width = tile.height = 6;
  const own = /** @type {CanvasRenderingContext2D} */ (tile.getContext('2d'));
  own.strokeStyle = colour;
  own.lineWidth = 1.5;
  own.stroke(new Path2D('M-1,1L1,-1M0,6L6,0M5,7L7,5'));
  return /** @type {CanvasPattern} */ (pen.createPattern(tile, 'repeat'));
}
