// Every decision is shown with its consequences first, and recorded only if they still hold when it is confirmed.

import { refresh } from "./live.js";
import { post, say } from "./notice.js";

const dialog = document.getElementById("decision");
const form = dialog.querySelector("form");
const confirm = document.getElementById("confirm");
let choices;
let seen;
let made = [];
let latest = 0;

export function decide(wanted) {
  choices = wanted;
  form.reset();
  for (const part of form.querySelectorAll("[data-for]")) part.hidden = !part.dataset.for.includes(choices[0].action);
  show({ question: "Working out what follows…", consequence: "" });
  dialog.showModal();
  (form.note.closest("[hidden]") ? dialog : form.note).focus();
  send();
}

/** All that this page last recorded, or else the episode's latest decision. */
export function undoLatest() {
  decide(made.length ? made.map((uid) => ({ action: "undo", uid })) : [{ action: "undo" }]);
}

function show(preview) {
  seen = preview.seen;
  document.getElementById("question").textContent = preview.question;
  document.getElementById("consequence").innerHTML = preview.consequence; // rendered, and escaped, by the server
  form.keep_following.parentElement.hidden = !preview.chained;
  confirm.disabled = !seen;
}

async function send(agreed) {
  const turn = ++latest;
  confirm.disabled = true;
  try {
    const options = { note: form.note.value, keep_following: form.keep_following.checked };
    const answer = await post("/decisions", { choices, ...options, seen: agreed });
    if (answer.made) return await recorded(answer);
    if (turn !== latest) return;
    show(answer);
    if (agreed) document.getElementById("question").prepend("The show has just changed. ");
  } catch (error) {
    if (turn === latest) dialog.close();
    say(error.message, "error");
  }
}

async function recorded(answer) {
  made = choices[0].action === "undo" ? [] : answer.made;
  // The page is brought up to date first, so that the next key acts on what is there now.
  await refresh({ everything: true });
  dialog.close();
  say(answer.words);
}

form.keep_following.addEventListener("change", () => send());
form.addEventListener("submit", (event) => {
  if (event.submitter !== confirm) return;
  event.preventDefault();
  send(seen);
});
