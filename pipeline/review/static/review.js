// Ties the page's forms, drops and keys to what they do.
import { all, one } from "./dom.js";
import { draftKey } from "./drafts.js";
import { startDrawing } from "./drawing.js";
import "./editor.js";
import { show, tell } from "./notices.js";
import "./pictures.js";
import { answerOf, fetched, isBusy, send } from "./requests.js";

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const { target: form, submitter: button } = event;
  const then = { next: button?.dataset.next ?? form.dataset.next, draft: button?.matches("[data-saves], [value=withdraw]") && draftKey };
  // Not form.action: the buttons named "action" hide it.
  send(button?.getAttribute("formaction") ?? form.getAttribute("action"), new FormData(form, button), then);
});

// While Retirage is stopped, a link would only lead to the browser's own error page.
document.addEventListener("click", (event) => {
  if (!one("#offline").hidden && event.target.closest("a[href]")) event.preventDefault();
});

function formOf(files) {
  const data = new FormData();
  for (const file of files) data.append("files", file);
  return data;
}

function takeFiles(input, take) {
  input.addEventListener("change", () => {
    if (input.files.length) take([...input.files]);
    input.value = "";
  });
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("is-dragging", type === "dragover");
      if (type === "drop" && event.dataTransfer.files.length) take([...event.dataTransfer.files]);
    });
  }
}

const dropForm = one("[data-drop]");
if (dropForm) takeFiles(one("input", dropForm), (files) => send(dropForm.getAttribute("action"), formOf(files)));

const eventForm = one("#event");
if (eventForm) {
  const { logo, names } = eventForm.elements;
  logo.addEventListener("change", () => (one("output").value = logo.files[0]?.name ?? ""));
  takeFiles(one("[data-names]"), async ([file]) => {
    if (file.type.startsWith("image/")) {
      const dropped = new DataTransfer();
      dropped.items.add(file);
      logo.files = dropped.files;
      return logo.dispatchEvent(new Event("change"));
    }
    const answer = await answerOf(await fetched(one("[data-names]").dataset.names, { method: "POST", body: formOf([file]) }));
    if (answer.names) names.value = answer.names.join("\n");
    tell(answer);
  });
  eventForm.addEventListener("click", ({ target }) => {
    if (target.matches("[data-add-row]")) one("template").previousElementSibling.append(one("template").content.cloneNode(true));
    if (target.matches("[data-remove-row]")) target.closest("li").remove();
  });
}

document.addEventListener("change", ({ target }) => {
  const [name, value] = target.dataset.sets?.split("=") ?? [];
  if (name && target.value) target.form.elements[name].value = value;
  const { since, variant } = one("#print")?.elements ?? {};
  for (const card of all(".changed-cards li")) {
    card.hidden = card.dataset.date < since.value || Boolean(variant?.value && variant.value !== card.dataset.variant);
  }
});

document.addEventListener("keydown", (event) => {
  if (one("dialog[open]")) return;
  if (event.key === "Escape") {
    show("#error");
    one("#question")?.focus();
  }
  const isTyping = event.target.matches("textarea, select, input:not([type=checkbox])");
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form?.querySelector("button:not([type])")?.click();
  if (isTyping || isBusy() || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  // A French keyboard needs Shift for its digits, so they go by position.
  const key = /^Digit\d$/.test(event.code) ? event.code.slice(-1) : event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const control = all("[data-key]").find((each) => each.dataset.key === key);
  if (!control) return;
  event.preventDefault();
  if (control.name === "text") {
    control.focus();
    control.select();
  } else {
    control.click();
  }
});

all("[data-drawing]").forEach(startDrawing);
if (matchMedia("(min-width: 901px)").matches) one(".list [aria-current]")?.scrollIntoView({ block: "nearest" });
one("header [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
one("#question")?.focus({ preventScroll: true });
if (one("[data-at-once]")) {
  // So that a reload does not open it a second time.
  history.replaceState(null, "", location.pathname);
  one("[data-at-once]").click();
}
