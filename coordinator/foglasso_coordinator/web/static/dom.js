// Builds elements. A string only ever becomes a text node, so a name cannot become markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    // The Content-Security-Policy bars style attributes, but not styles set from a script.
    if (name === "style") Object.assign(element.style, value);
    else if (value != null) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(Infinity).filter(Boolean);

/** `h("p.quiet", "text")`, or `h("a", { href }, ...children)`. False children are left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  const element = document.createElement(tag);
  element.classList.add(...classes);
  return fill(element, attributes, rest);
}

export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** A name from the fleet, isolated so that right-to-left text cannot reorder what is around it. */
export const name = (text) => h("bdi.name", text);

export const percent = (share) => `${(100 * Math.min(Math.max(share, 0), 1)).toFixed(1)}%`;

/** Fill an element. Whatever is unchanged is left alone, and so stays selected or in focus. */
export function show(id, ...children) {
  const element = document.getElementById(id);
  const fresh = element.cloneNode(false);
  fresh.append(...present(children));
  update(element, fresh);
}

function update(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  const alike = old.cloneNode(false).isEqualNode(fresh.cloneNode(false));
  if (!alike) return old.replaceWith(fresh);
  const [before, after] = [[...old.childNodes], [...fresh.childNodes]];
  if (before.length === after.length) before.forEach((child, i) => update(child, after[i]));
  else old.replaceChildren(...after);
}

/** The first few of a long list, until the reader presses the button `all-ID`. */
export function abridged(id, items, few) {
  const button = document.getElementById(`all-${id}`);
  const open = button.getAttribute("aria-expanded") === "true";
  button.hidden = items.length <= few;
  button.textContent = open ? "Show fewer" : `Show ${items.length - few} more`;
  return open ? items : items.slice(0, few);
}
