// Building the page. Text is only ever added as text.

export const $ = (selector) => document.querySelector(selector);
export const $$ = (selector) => [...document.querySelectorAll(selector)];

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const show = (selector, shown) => $(selector).toggleAttribute("hidden", !shown);

export function say(selector, text) {
  if ($(selector).textContent !== text) $(selector).textContent = text;
}

const drawnFrom = new WeakMap();

/** Rebuild only when the facts change, so that nothing moves under a finger. */
export function redraw(selector, facts, children) {
  const node = $(selector), now = JSON.stringify(facts);
  if (drawnFrom.get(node) === now) return false;
  drawnFrom.set(node, now);
  node.replaceChildren(...children());
  return true;
}

export const sentence = (text) => text[0].toUpperCase() + text.slice(1).replace(/\.?$/, ".");

let fading;

export function toast(text) {
  say("#toast", sentence(text));
  show("#toast", true);
  clearTimeout(fading);
  fading = setTimeout(() => show("#toast", false), 3000 + 50 * text.length);
}

/** Run an action on a click or a submit, and tell of any refusal. */
export function on(selector, action, event = "click") {
  $(selector).addEventListener(event, async (happening) => {
    happening.preventDefault();
    try {
      await action(happening);
    } catch (error) {
      toast(error.message);
    }
  });
}

/** Return a legend of names and their colours. */
export const key = (entries) => html("div", { class: "key" },
  ...entries.map(([name, colour]) => html("span", {}, html("i", { style: `background:${colour}` }), name)));
