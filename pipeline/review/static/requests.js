// Sends forms, and follows the slow ones to their end, through a reload too.
import { element, kept, one } from "./dom.js";
import { forgetDraft, leave } from "./drafts.js";
import { ask, setOffline, show, tell } from "./notices.js";

const WHILE_BUSY = 250;
const WHILE_IDLE = 4000;
// Unlike sessionStorage, a window's name is not handed on to a copy of its tab.
window.name ||= crypto.randomUUID();
// By task, what was sent, in case that is answered with a question.
const sent = new Map();
const staysUsable = Boolean(one("main.stays"));
let timer;
let sawWork = false;

export const isBusy = () => document.body.classList.contains("is-busy");

function setBusy(busy) {
  document.body.classList.toggle("is-busy", busy && !staysUsable);
  document.body.setAttribute("aria-busy", busy);
}

// Null if Retirage does not answer, or is another run of it.
export async function fetched(address, options) {
  const response = await fetch(address, options).catch(() => null);
  setOffline(!response || response.status === 403);
  return response?.status === 403 ? null : response;
}

export async function answerOf(response) {
  const isJson = response?.headers.get("Content-Type") === "application/json";
  return isJson ? response.json() : { error: response ? response.statusText : one("#offline").textContent };
}

// `then` has the address to go to next, and the draft that this saves, if any.
export async function send(address, data, then = {}) {
  if (isBusy()) return;
  setBusy(true);
  show("#error");
  show("#said");
  data.set("background", "yes");
  data.set("tab", window.name);
  const answer = await answerOf(await fetched(address, { method: "POST", body: data }));
  const waiting = { ...then, from: location.href };
  if (!answer.task) return finish(answer, waiting, [address, data, then]);
  sent.set(String(answer.task), [address, data, then]);
  kept.change("tasks", (tasks) => {
    for (const other of Object.values(tasks)) other.isOneOfSeveral = waiting.isOneOfSeveral = true;
    tasks[answer.task] = waiting;
  });
  follow();
}

async function finish(answer, { from, next, draft, isOneOfSeveral }, request) {
  if (answer.choices && request) {
    setBusy(false);
    const [address, data, then] = request;
    data.set("choice", await ask(answer));
    return data.get("choice") && send(address, data, then);
  }
  if (draft && !answer.error) forgetDraft(draft);
  const isElsewhere = from !== location.href;
  const onlyTells = !answer.go && (answer.error || answer.downloads);
  if (onlyTells || (isElsewhere && !staysUsable)) {
    setBusy(false);
    return tell({ said: answer.ready, ...answer });
  }
  const goesOn = !isElsewhere && !(isOneOfSeveral && staysUsable);
  kept.set("told", goesOn ? answer : { said: answer.ready, ...answer });
  leave((goesOn && (answer.go || next)) || (staysUsable ? location.pathname : location.href));
}

async function follow() {
  clearTimeout(timer);
  const address = new URL(document.body.dataset.progress, location);
  for (const id in kept.get("tasks")) address.searchParams.append("task", id);
  const response = await fetched(address);
  const { tasks, answers } = response ? await response.json() : { tasks: [], answers: {} };
  const row = ({ name, stage, done }) => element("li", {}, element("strong", {}, name), ` ${stage}`, element("progress", { value: done }));
  one("#tasks").replaceChildren(...tasks.map(row));
  if (!response) setBusy(false);
  for (const [id, answer] of Object.entries(answers)) {
    const waiting = kept.get("tasks")[id];
    kept.change("tasks", (own) => delete own[id]);
    if (waiting) await finish(answer ?? {}, waiting, sent.get(id));
  }
  // Another tab's work has ended, and the list of documents is out of date.
  const isIdle = staysUsable && !one("dialog[open], details[open] input") && !Object.keys(answers).length;
  if (response && sawWork && !tasks.length && isIdle) leave(location.pathname);
  sawWork = tasks.length > 0;
  clearTimeout(timer);
  timer = setTimeout(follow, sawWork || Object.keys(kept.get("tasks")).length ? WHILE_BUSY : WHILE_IDLE);
}

setBusy(Object.values(kept.get("tasks")).some(({ from }) => from === location.href));
tell(kept.get("told"));
kept.set("told", {});
addEventListener("focus", follow);
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
follow();
