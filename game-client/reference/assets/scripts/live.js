// Keeps any page of the game current. The game renders; this only asks again when told to.
//
//   <form method="post" action="…">   is sent in the background, on submit or on any change
//   <form data-then="/path">          then goes to that page
//   <form data-label="Rate">          says what a refusal is about
//   <form data-repeats>               is sent for every click, however fast they come
//   <form data-explicit>              is sent on submit only, and keeps what is typed until then
//   <input type="file">               makes its file the body, and the file's name a parameter
//   <dialog data-closes="name">       is open, and drops that part of the address as it closes
//   <input data-invalid="must be…">   replaces the game's message if it finds the value invalid
//   <input data-param="name">         sets that part of the page's address, as do buttons
//   <body data-gone="name …">         drops those parts: what they named no longer exists
//   <div data-poll>                   shows something that changes unannounced
//
// The event "rendered" is sent to the document after each update, and "accepted" to a form that the
// game has accepted.

import { openDialog, restoreFocus } from "./focus.js";
import { morph } from "./morph.js";
import { withSecret } from "./secret.js";
import { connect } from "./socket.js";

/** Sent with each request for the page, but not worth showing in its address. */
export const unlisted = new URLSearchParams();

// Actions and updates take turns, so an older rendering never undoes what the player just did.
let turns = Promise.resolve();
let actionsWaiting = 0;
let nextUpdate = null;
let toastTimer = 0;
/** The toast's error ends with the next successful update, and not only with the next action. */
let isToastForUpdate = false;

/** @returns {Promise<void>} Settles once the page shows the game as it is now. */
export function refresh() {
  return nextUpdate ??= takeTurn(async () => {
    nextUpdate = null;
    const address = location.href;
    const query = new URLSearchParams([...new URLSearchParams(location.search), ...unlisted]);
    const page = await (await request(`${location.pathname}?${query}`)).text();
    if (isToastForUpdate) hideToast();
    if (address !== location.href) return;
    morph(
      document.documentElement,
      new DOMParser().parseFromString(page, "text/html").documentElement,
    );
    settle();
  });
}

/**
 * @param {string} path
 * @param {URLSearchParams | File} body
 * @param {{ label?: string, invalid?: string }} wording For an error message.
 * @returns {Promise<boolean>} Whether the game accepted it. If not, the player is told why.
 */
async function post(path, body, wording) {
  actionsWaiting++;
  const response = await takeTurn(() => request(path, { method: "POST", body }, wording));
  actionsWaiting--;
  if (response) hideToast();
  refresh();
  return response !== undefined;
}

function takeTurn(job) {
  return turns = turns.then(job).catch(showToast);
}

/** The game refused an action. Its message must outlast the update that follows. */
class ActionError extends Error {}

async function request(path, options, { label, invalid } = {}) {
  const response = await fetch(withSecret(path), options).catch(() => {
    throw new Error(document.body.dataset.offline);
  });
  // A refusal that comes as a page is shown as one.
  const isPage = response.headers.get("content-type")?.startsWith("text/html");
  if (response.ok || (isPage && !options)) return response;
  const reason = response.status === 400 && invalid || await response.text();
  throw new (options ? ActionError : Error)(label ? `${label}: ${reason}` : reason);
}

/** @param {Error} error */
function showToast(error) {
  // Whatever is shown last lies on top.
  hideToast();
  const toast = document.getElementById("toast");
  toast.showPopover();
  toast.textContent = error.message;
  isToastForUpdate = !(error instanceof ActionError);
  toastTimer = setTimeout(hideToast, 6000);
}

function hideToast() {
  clearTimeout(toastTimer);
  document.getElementById("toast").hidePopover();
}

function setParam(name, value) {
  const address = new URL(location.href);
  if (value) address.searchParams.set(name, value);
  else address.searchParams.delete(name);
  history.replaceState(null, "", address);
}

function settle() {
  for (const name of document.body.dataset.gone?.match(/\S+/g) ?? []) setParam(name, "");
  // A control that was touched stops following its attributes until its form is reset.
  const controls = document.querySelectorAll(
    "form[method=post]:not([data-explicit]) :is(input, option)",
  );
  for (const control of actionsWaiting ? [] : controls) {
    const touched = control.matches("option")
      ? control.selected !== control.defaultSelected
      : control.type === "checkbox"
      ? control.checked !== control.defaultChecked
      : control.value !== control.defaultValue && control !== document.activeElement;
    if (touched) control.form.reset();
  }
  for (const dialog of document.querySelectorAll("dialog[data-closes]:not([open])")) {
    if (new URLSearchParams(location.search).has(dialog.dataset.closes)) openDialog(dialog);
  }
  document.dispatchEvent(new Event("rendered"));
  restoreFocus();
}

/** What each form has sent, until the page shows the outcome. */
const underWay = new WeakMap();

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.getAttribute("method") !== "post") return;
  event.preventDefault();
  const numbers = [...form.querySelectorAll("[type=number]")];
  // Later, or Enter would go on to send the value that is put back.
  if (numbers.some((number) => number.value === "")) return setTimeout(() => form.reset());
  const fields = new URLSearchParams(new FormData(form, event.submitter));
  const written = () => String(new URLSearchParams(new FormData(form)));
  const [sent, writtenThen] = [String(fields), written()];
  // Enter in a field is both a change and a submission, and a double click is two clicks.
  if (underWay.get(form) === sent && !("repeats" in form.dataset)) return;
  underWay.set(form, sent);
  const wording = { label: form.dataset.label, invalid: numbers[0]?.dataset.invalid };
  const file = form.querySelector("[type=file]")?.files[0];
  const query = file ? `?${new URLSearchParams({ name: file.name })}` : "";
  const accepted = await post(form.getAttribute("action") + query, file ?? fields, wording);
  if (accepted) form.dispatchEvent(new Event("accepted", { bubbles: true }));
  if (accepted && form.dataset.then) location.assign(withSecret(form.dataset.then));
  if (accepted) form.closest("dialog")?.close();
  await refresh();
  if (underWay.get(form) !== sent) return;
  underWay.delete(form);
  // The form goes back to showing what the game holds, unless the player has typed on.
  if (written() === writtenThen) form.reset();
});

document.addEventListener("change", ({ target }) => {
  if (target.form?.matches("[method=post]:not([data-explicit])")) target.form.requestSubmit();
});

document.addEventListener("close", ({ target }) => {
  if (!target.dataset?.closes) return;
  setParam(target.dataset.closes, "");
  refresh();
}, true);

for (const [type, selector] of [["input", "[data-param]"], ["click", "button[data-param]"]]) {
  document.addEventListener(type, ({ target }) => {
    const control = target.closest(selector);
    if (!control) return;
    setParam(control.dataset.param, control.value);
    refresh();
  });
}

connect("/changes", refresh, refresh);
setInterval(() => !document.hidden && document.querySelector("[data-poll]") && refresh(), 2000);
settle();
