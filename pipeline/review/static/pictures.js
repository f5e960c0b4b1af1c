// Previews and thumbnails. They are asked for one at a time, since a browser has few connections.
import { all, element, list, one } from "./dom.js";
import { hasDraft } from "./drafts.js";
import { answerOf, fetched } from "./requests.js";

const TYPING_PAUSE = 350;

async function contentOf(address, options, alt = "") {
  const response = await fetched(address, options);
  if (!response?.ok) return [element("p", { className: "problem" }, (await answerOf(response)).error)];
  const picture = element("img", { src: URL.createObjectURL(await response.blob()), alt });
  await picture.decode();
  URL.revokeObjectURL(picture.src);
  return [picture, list(JSON.parse(response.headers.get("X-Notices")))];
}

const figure = one("[data-preview]");
const editor = one("[data-live]");
const choices = one("[data-previewed]");
let isLoading = false;
let isOutdated = false;

function request() {
  if (editor && hasDraft()) return [editor.dataset.live, { method: "POST", body: new FormData(editor) }];
  const address = new URL(figure.dataset.preview, location);
  for (const name of ["theme", "size", "paper", "variant"]) {
    if (choices?.elements[name]?.value) address.searchParams.set(name, choices.elements[name].value);
  }
  return [address, {}];
}

async function showPreview() {
  isOutdated = true;
  if (isLoading) return;
  figure.setAttribute("aria-busy", (isLoading = true));
  while (isOutdated) {
    isOutdated = false;
    const content = await contentOf(...request(), figure.dataset.alt);
    // Text that cannot be printed leaves the last picture in view, under the reason.
    const last = content[0].matches(".problem") && one("img", figure);
    figure.replaceChildren(...content, ...(last ? [last] : []));
  }
  figure.setAttribute("aria-busy", (isLoading = false));
}

if (figure) {
  let pause;
  showPreview();
  choices?.addEventListener("change", showPreview);
  editor?.addEventListener("input", () => {
    clearTimeout(pause);
    pause = setTimeout(showPreview, TYPING_PAUSE);
  });
}

let queue = Promise.resolve();
const observer = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    observer.unobserve(target);
    queue = queue.then(async () => target.replaceChildren((await contentOf(target.dataset.picture))[0])).catch(() => {});
  }
}, { rootMargin: "300px" });
for (const thumbnail of all("[data-picture]")) observer.observe(thumbnail);
