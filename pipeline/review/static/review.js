// Sends the page's forms, shows progress, and gives the buttons their keys. Text only ever goes in as text.
"use strict";

const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
let isBusy = false;

function show(selector, text) {
  one(selector).hidden = !text;
  one(selector).textContent = text || "";
}

function say(text) {
  show("#said", text);
  setTimeout(() => show("#said", ""), 5000);
}

async function showProgress() {
  const { stage, done } = await (await fetch(document.body.dataset.progress)).json();
  if (!isBusy || !stage) return;
  one("#busy").hidden = false;
  one("#busy span").textContent = stage;
  one("#busy progress").value = done;
}

function setBusy(busy) {
  isBusy = busy;
  document.body.classList.toggle("is-busy", busy);
  document.body.setAttribute("aria-busy", busy);
  one("#busy").hidden = true;
}

async function send(form, data) {
  if (isBusy) return;
  setBusy(true);
  show("#error", "");
  show("#said", "");
  const timer = setInterval(() => showProgress().catch(() => {}), 400);
  let answer;
  try {
    // Not form.action: the buttons named "action" hide it.
    const response = await fetch(form.getAttribute("action"), { method: "POST", body: data });
    const isPdf = response.headers.get("Content-Type") === "application/pdf";
    answer = isPdf ? { pdf: await response.blob() } : await response.json();
  } catch {
    answer = { error: document.body.dataset.offline };
  }
  clearInterval(timer);
  if (answer.pdf || answer.error) setBusy(false);
  if (answer.pdf) {
    Object.assign(document.createElement("a"), { href: URL.createObjectURL(answer.pdf), download: form.dataset.file }).click();
    say(form.dataset.said);
  } else if (answer.is_taken && confirm(`${answer.error}\n\n${form.dataset.confirm}`)) {
    data.set("replace", "yes");
    send(form, data);
  } else if (answer.error) {
    show("#error", answer.error);
  } else {
    sessionStorage.said = answer.said || "";
    location.assign(answer.go || form.dataset.next || location.href);
  }
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const saves = event.target.matches(".editor") && event.submitter?.value === "edit";
  if (hasUnsavedEdit() && !saves && !confirm(document.body.dataset.unsaved)) return;
  send(event.target, new FormData(event.target, event.submitter));
});

const hasUnsavedEdit = () => all(".editor textarea, .editor .thirds input").some((box) => box.value !== box.defaultValue);
addEventListener("beforeunload", (event) => {
  if (hasUnsavedEdit() && !isBusy) event.preventDefault();
});

function upload(files) {
  const data = new FormData();
  for (const file of files) data.append("files", file);
  if (files.length) send(one("#upload"), data);
}

if (one("#upload")) {
  one("#upload input").addEventListener("change", (event) => {
    upload([...event.target.files]);
    event.target.value = "";
  });
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      event.preventDefault();
      document.body.classList.toggle("is-dragging", type === "dragover");
      if (type === "drop") upload([...event.dataTransfer.files]);
    });
  }
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    show("#error", "");
    one("#question")?.focus();
  }
  const isTyping = event.target.matches("textarea, select, input:not([type=checkbox])");
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form?.querySelector("button")?.click();
  if (isTyping || isBusy || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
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

let lastBox = one("[data-takes-icons]");
document.addEventListener("focusin", ({ target }) => {
  if (target.matches("[data-takes-icons]")) lastBox = target;
});
for (const button of all("[data-icon]")) {
  button.addEventListener("click", () => {
    // An icon that stands alone, such as an empty die, gives way to the new one.
    if (/^\[\[[\w-]+\]\]$/.test(lastBox.value)) lastBox.select();
    lastBox.setRangeText(`[[${button.dataset.icon}]]`, lastBox.selectionStart, lastBox.selectionEnd, "end");
    lastBox.focus();
  });
}

for (const box of all("textarea")) {
  const fit = () => {
    box.style.height = "auto";
    box.style.height = `${box.scrollHeight + 2}px`;
  };
  box.addEventListener("input", fit);
  addEventListener("resize", fit);
  fit();
}

async function showPreview(figure, choices = {}) {
  const address = new URL(figure.dataset.preview, location);
  for (const [name, value] of Object.entries(choices)) address.searchParams.set(name, value);
  const response = await fetch(address);
  const picture = response.ok && { src: URL.createObjectURL(await response.blob()), alt: figure.dataset.alt };
  const content = picture || { className: "problem", textContent: (await response.json()).error };
  figure.replaceChildren(Object.assign(document.createElement(picture ? "img" : "p"), content));
}

const preview = one("[data-preview]");
if (preview) showPreview(preview).catch(() => {});
one("#print")?.addEventListener("change", ({ target, currentTarget: form }) => {
  if (target.dataset.for && !(target.dataset.for === "all" && form.what.value === "changed")) form.what.value = target.dataset.for;
  if (["theme", "size", "paper"].includes(target.name)) showPreview(preview, Object.fromEntries(new FormData(form)));
});

one(".list [aria-current]")?.scrollIntoView({ block: "nearest" });
one("#question")?.focus();
one("[data-at-once]")?.click();
if (sessionStorage.said) say(sessionStorage.said);
sessionStorage.said = "";
