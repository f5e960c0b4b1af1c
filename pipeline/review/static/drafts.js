// Typed text stays in the tab until it is saved or given up, whatever page is shown meanwhile.
import { all, kept, one } from "./dom.js";

const editor = one(".editor");
const boxes = editor ? all("[data-draft]", editor) : [];
// What the typed text is: a fix, or an erratum with its date and reason.
const facts = ["kind", "date", "note"].filter((key) => editor?.elements[key]);
const name = document.body.dataset.document;
const keyOf = (box) => box.dataset.draft || box.name;
let isLeaving = false;
let isEventUnsaved = false;

export const draftKey = editor && `${editor.getAttribute("action")} ${editor.elements.item.value}`;
export const hasDraft = () => boxes.some((box) => box.value !== box.defaultValue);
export const forgetDraft = (key) => kept.change("drafts", (drafts) => delete drafts[key]);

export function leave(address) {
  isLeaving = true;
  isEventUnsaved = false;
  location.assign(address);
}

function keep() {
  const changed = boxes.filter((box) => box.value !== box.defaultValue);
  const texts = Object.fromEntries(changed.map((box) => [keyOf(box), { typed: box.value, over: box.defaultValue }]));
  const address = new URL(location);
  address.searchParams.delete("doubt");
  address.searchParams.set("item", editor.elements.item.value);
  const about = Object.fromEntries(facts.map((key) => [key, editor.elements[key].value]));
  if (changed.length) kept.change("drafts", (drafts) => (drafts[draftKey] = { name, address, texts, about }));
  else forgetDraft(draftKey);
  one("[data-discard]").hidden = !changed.length;
}

function restore() {
  const { texts = {}, about = {} } = kept.get("drafts")[draftKey] ?? {};
  for (const key of facts.filter((each) => each in about)) editor.elements[key].value = about[key];
  for (const box of boxes.filter((each) => keyOf(each) in texts)) {
    const { typed, over } = texts[keyOf(box)];
    box.value = typed;
    if (over === box.defaultValue || typed === box.defaultValue) continue;
    one("[data-changed]").hidden = false;
    one("[data-changed] q").textContent = box.defaultValue;
  }
  keep();
}

if (editor) {
  restore();
  editor.addEventListener("input", keep);
  one("[data-discard]").addEventListener("click", () => {
    for (const box of boxes) {
      box.value = box.defaultValue;
      box.dispatchEvent(new Event("input", { bubbles: true }));
    }
    one("[data-changed]").hidden = true;
  });
}

const [, elsewhere] = Object.entries(kept.get("drafts")).find(([key, draft]) => draft.name === name && key !== draftKey) ?? [];
if (elsewhere) {
  one("#unsaved").hidden = false;
  one("#unsaved a").href = elsewhere.address;
}

document.addEventListener("click", ({ target }) => {
  isLeaving ||= Boolean(target.closest("a[href]:not([download])"));
});
// A tournament's form is not kept, so only saving it may leave the page unasked.
one("#event")?.addEventListener("input", () => (isEventUnsaved = true));
addEventListener("beforeunload", (event) => {
  if (isEventUnsaved) event.preventDefault();
  if (!isLeaving && Object.values(kept.get("drafts")).some((draft) => draft.name === name)) event.preventDefault();
});
