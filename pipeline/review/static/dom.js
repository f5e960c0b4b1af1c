// Text only ever goes into the page as text.
export const one = (selector, within = document) => within.querySelector(selector);
export const all = (selector, within = document) => [...within.querySelectorAll(selector)];

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const list = (texts) => element("ul", { className: "notes" }, ...texts.map((text) => element("li", {}, text)));

// What this tab keeps through a reload.
export const kept = {
  get: (key) => JSON.parse(sessionStorage.getItem(key) ?? "{}"),
  set: (key, value) => sessionStorage.setItem(key, JSON.stringify(value)),
  change(key, how) {
    const value = this.get(key);
    how(value);
    this.set(key, value);
  },
};
