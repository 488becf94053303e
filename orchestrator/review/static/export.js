// Asks the server for a version of the film, and shows how far it has got. It goes on if the page is closed.

import { commands } from "./keys.js";
import { refresh } from "./live.js";
import { post, say } from "./notice.js";

const byId = (id) => document.getElementById(id);
const dialog = byId("export");
const form = dialog.querySelector("form");
const WAIT = 400;

function showOptions() {
  for (const part of form.querySelectorAll("[data-for]")) part.hidden = !part.dataset.for.split(" ").includes(form.format.value);
}

function open() {
  const tiles = [...document.querySelectorAll("#strip .tile:not([data-skipped])")];
  for (const [select, whole] of [[form.first, "The start"], [form.last, "The end"]]) {
    const chosen = select.value;
    select.replaceChildren(new Option(whole, ""), ...tiles.map(({ id, dataset }) => new Option(dataset.name, id, false, id === chosen)));
  }
  byId("export-problem").textContent = "";
  showOptions();
  dialog.showModal();
}

async function follow(job, watched = false) {
  const status = byId("exporting");
  status.hidden = !job.state;
  status.className = { running: "busy", done: "good", failed: "error" }[job.state] ?? "";
  status.querySelector("p").textContent = job.words ?? "";
  Object.assign(status.querySelector("progress"), { hidden: job.state !== "running", max: job.total || 1, value: job.done ?? 0 });
  Object.assign(status.querySelector("a"), { hidden: !job.address, href: job.address ?? "" });
  if (job.state === "running") return setTimeout(() => ask(true), WAIT);
  if (!watched) return;
  say(job.words, status.className);
  refresh().catch(() => {});
}

function ask(watched) {
  fetch("/export").then((response) => response.json()).then((job) => follow(job, watched), () => {});
}

form.format.addEventListener("change", showOptions);
form.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches("select")) return;
  event.preventDefault();
  byId("start-export").click();
});
form.addEventListener("submit", async (event) => {
  if (event.submitter.value === "cancel") return;
  event.preventDefault();
  const fields = [...form.elements].filter((field) => field.name && !field.closest("[hidden]"));
  const request = fields.map((field) => [field.name, field.type === "checkbox" ? field.checked : field.value || null]);
  try {
    follow(await post("/export", Object.fromEntries(request)), true);
    dialog.close();
  } catch (error) {
    byId("export-problem").textContent = error.message;
  }
});

commands({ export: open });
ask(false);
