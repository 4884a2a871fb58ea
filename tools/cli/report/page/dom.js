/** Makes elements. A trace's text enters the page only as text nodes, and so is never markup. */

/** @param {string} id */
export const $ = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @param {Child} child
 * @returns {(Node | string)[]}
 */
function nodesOf(child) {
  if (Array.isArray(child)) return child.flatMap(nodesOf);
  if (typeof child === 'number') return [String(child)];
  return child ? [child] : [];
}

/**
 * Replaces its children.
 * @param {Element} node
 * @param {Child[]} children
 */
export function fill(node, ...children) {
  node.replaceChildren(...nodesOf(children));
}

/**
 * @template {Element} Made
 * @param {Made} node
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function make(node, attributes, children) {
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, String(value));
  fill(node, children);
  return node;
}

/** @type {(tag: string, attributes: Attributes, ...children: Child[]) => HTMLElement} */
export const html = (tag, attributes, ...children) =>
  make(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes: Attributes, ...children: Child[]) => SVGElement} */
export const svg = (tag, attributes, ...children) =>
  make(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

/**
 * Or a right-to-left name would reorder the text around it.
 * @param {string} text
 */
export const isolated = (text) => html('bdi', {}, text);

/** @param {Child[]} children */
export const hint = (...children) => html('span', {class: 'hint'}, children);

/**
 * @param {Child} label
 * @param {() => void} action
 */
export function button(label, action, style = 'link') {
  const made = html('button', {type: 'button', class: style}, label);
  made.addEventListener('click', action);
  return made;
}

/**
 * Leaves out the terms that have nothing to say.
 * @param {Record<string, Child>} terms
 */
export function termList(terms) {
  return html('dl', {class: 'terms'}, Object.entries(terms)
      .filter(([, value]) => nodesOf(value).length > 0)
      .map(([term, value]) => [html('dt', {}, term), html('dd', {}, value)]));
}

/**
 * Runs the action named by a pressed key, and leaves the browser's shortcuts alone.
 * @param {HTMLElement} node
 * @param {Record<string, () => void>} actions
 */
export function onKeys(node, actions) {
  node.addEventListener('keydown', (event) => {
    const key = event.key.length === 1 && !event.shiftKey ? event.key.toLowerCase() : event.key;
    if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(actions, key)) return;
    event.preventDefault();
    actions[key]();
  });
}
