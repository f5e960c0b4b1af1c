// Messages, questions and downloads.
import { all, element, list, one } from "./dom.js";

const FADES_AFTER = 5000;
let fading;

export function show(selector, ...content) {
  one(selector).hidden = !content.length;
  one(`${selector} div`).replaceChildren(...content);
}

export function tell({ error, said, notices = [], downloads = [] }) {
  if (error) show("#error", error);
  if (!said && !notices.length) return;
  const links = downloads.map(([name, href]) => element("a", { href, download: name }, name));
  show("#said", said ?? "", ...links, list(notices));
  // A browser may drop a download that starts with another, so the links stay.
  links.forEach((link, index) => setTimeout(() => link.click(), 400 * index));
  clearTimeout(fading);
  if (!links.length && !notices.length) fading = setTimeout(() => show("#said"), FADES_AFTER);
}

// Gives the chosen value, or "".
export function ask({ error, choices }) {
  const dialog = one("dialog");
  const button = ([value, label], index) => element("button", { className: index ? "" : "main", onclick: () => dialog.close(value) }, label);
  one("#asked").textContent = error;
  one(".row", dialog).replaceChildren(...choices.map(button));
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }));
}

export const setOffline = (isOffline) => (one("#offline").hidden = !isOffline);

one("dialog .cancel").addEventListener("click", () => one("dialog").close());
for (const button of all("#notices button")) button.addEventListener("click", () => (button.parentElement.hidden = true));
