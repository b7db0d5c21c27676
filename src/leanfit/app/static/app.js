// The pages are plain forms. This saves what is entered, takes dropped files, and shows progress.
// A template asks for each of these by an attribute:
//   data-saves      This form is saved at every change.
//   data-refreshes  A change in here decides what else is asked, so the page is fetched again.
//   data-grows      These rows get another once the last is filled.
//   data-room       This file input refuses more bytes than that.
//   data-from       This list of suggestions is filled from that address.
//   data-enter      Enter in this input clicks the button with that id.
//   data-downloads  This form gives a file, and the page stays.
//   data-progress   The progress of the run is read from that address.
//   data-waiting    The page is loaded again once the server has it ready.
//   data-back       This button goes back.
//   data-quitting   This form ends the app.

const query = (css, within = document) => within.querySelector(css);
const queryAll = (css, within = document) => [...within.querySelectorAll(css)];
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

function sayLost() {
  document.body.classList.remove("sending");
  query("#lost").hidden = false;
  query("#lost").scrollIntoView();
}

// Saves go out one at a time, and nothing leaves the page before they are done.
let saves = Promise.resolve();
let unsaved = 0;
let edits = 0;
let saveIsQueued = false;

function enqueue(save) {
  unsaved += 1;
  saves = saves.then(save).catch(sayLost).finally(() => (unsaved -= 1));
}

function post(form, extra = {}) {
  const body = new FormData(form);
  for (const input of queryAll("[type=file]", form)) body.delete(input.name);
  for (const [name, value] of Object.entries(extra)) body.set(name, value);
  return fetch(form.getAttribute("action") ?? location.pathname, { method: "POST", body });
}

function save(form) {
  if (!form.matches("[data-saves]") || saveIsQueued) return;
  saveIsQueued = true;
  enqueue(() => {
    saveIsQueued = false;
    const typing = document.activeElement.type === "text" ? "yes" : "";
    return form.isConnected && post(form, { go: "nowhere", typing });
  });
}

// Post the form, and put the page that comes back in place, with the same focus and open folds.
function refresh(form) {
  enqueue(async () => {
    if (!form.isConnected) return;
    const editsBefore = edits;
    const response = await post(form);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (edits > editsBefore) return refresh(form);
    if (response.status === 202) return location.assign(response.url);
    const focused = document.activeElement.id;
    const opened = queryAll("details[id][open]").map((fold) => fold.id);
    document.body.replaceChildren(...page.body.children);
    if (response.ok) history.replaceState(null, "", response.url);
    for (const id of opened) document.getElementById(id)?.setAttribute("open", "");
    document.getElementById(focused)?.focus();
  });
}

// Without its `was`, the server applies a field whatever it was shown with.
function markTouched(control) {
  edits += 1;
  const field = control.closest(".field, .choices");
  if (field) queryAll(":scope > [name^='was.']", field).forEach((was) => was.remove());
}

function addRowIfFull(control) {
  const row = control.closest("[data-grows] > .row:last-child");
  if (!row || !control.value || control.name.endsWith(".sign")) return;
  const next = row.cloneNode(true);
  const label = query("label", row.closest(".field")).textContent;
  for (const copy of queryAll("select, [type=text]", next)) {
    copy.removeAttribute("id");
    copy.ariaLabel ??= `${label}: another`;
    copy.value = copy.options?.[0].value ?? "";
    if (copy.options?.[0].textContent === "None") copy.options[0].textContent = "Add another";
  }
  row.after(next);
}

async function suggestColumns(input) {
  const list = input.list;
  if (!list?.dataset.from) return;
  const typed = input.value;
  const response = await fetch(`${list.dataset.from}?${new URLSearchParams({ find: typed })}`);
  if (response.status !== 200 || input.value !== typed) return;
  list.replaceChildren(...(await response.json()).map((name) => new Option("", name)));
}

function sendFile(input) {
  const tooLarge = input.files[0]?.size > Number(input.dataset.room);
  input.setCustomValidity(tooLarge ? "This file is too large, or the disk is too full." : "");
  if (input.files.length) input.form.requestSubmit();
}

addEventListener("input", ({ target }) => {
  markTouched(target);
  if (target.type !== "text") return;
  addRowIfFull(target);
  suggestColumns(target);
  if (!target.closest("[data-refreshes]")) save(target.form);
});

addEventListener("change", ({ target }) => {
  markTouched(target);
  if (target.type === "file") return sendFile(target);
  if (target.closest("[data-refreshes]")) return refresh(target.form);
  addRowIfFull(target);
  if (target.type !== "search") save(target.form);
});

addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (form.closest("[data-quitting]")) {
    event.preventDefault();
    await post(form).catch(() => {});
    document.body.replaceChildren(query("main"));
    query("[data-quitting]").hidden = true;
    query("#ended").hidden = false;
    query("#ended h1").focus();
  } else if (unsaved) {
    event.preventDefault();
    await Promise.all([saves, pause(0)]);
    // A refresh may have put a new form, and a new button, in place of these.
    const twin = (button) => button.name === submitter?.name && button.value === submitter.value;
    if (form.isConnected) form.requestSubmit(submitter);
    else if (submitter?.name) queryAll("form button").find(twin)?.click();
  } else if (document.body.matches(".sending")) {
    event.preventDefault(); // This is the second click of a double click.
  } else if (!form.matches("[data-downloads]")) {
    document.body.classList.add("sending");
    setTimeout(() => document.body.classList.remove("sending"), 3000);
  }
});

addEventListener("click", async (event) => {
  if (event.target.closest("[data-back]")) history.back();
  const link = event.target.closest("a[href]");
  if (link && unsaved) {
    event.preventDefault();
    await saves;
    location.assign(link.href);
  }
});

addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.dataset.enter) return;
  event.preventDefault();
  document.getElementById(event.target.dataset.enter).click();
});

// A file may be dropped anywhere on a page that asks for one.
for (const name of ["dragover", "dragleave", "drop"]) {
  addEventListener(name, (event) => {
    const input = query(".drop input");
    if (!event.dataTransfer.types.includes("Files") || (!input && event.target.type === "file")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", name === "dragover");
    const [file] = event.dataTransfer.files;
    if (name !== "drop" || !input || !file) return;
    const taker = (file.name.endsWith("model.json") && query("#model")) || input;
    taker.files = event.dataTransfer.files;
    sendFile(taker);
  });
}

// A page that the browser kept in memory may no longer be true.
addEventListener("pageshow", (event) => event.persisted && location.reload());

async function followRun(address) {
  for (;;) {
    const news = await (await fetch(address)).json();
    if (news.ended) return location.reload();
    // A screen reader would announce the stage again each time that it was set.
    const stage = query("[for=done]");
    if (stage.textContent !== news.stage) stage.textContent = news.stage;
    query("#left").textContent = news.left;
    query("#done").value = news.done;
    await pause(200);
  }
}

async function waitForPage() {
  // The server holds each of these for a moment, so they need no pause between them.
  while ((await fetch(location.href, { method: "HEAD" })).status === 202);
  location.reload();
}

if (query("[data-progress]")) followRun(query("[data-progress]").dataset.progress).catch(sayLost);
if (query("[data-waiting]")) waitForPage().catch(sayLost);
