// The work list for a web tool: the prompt and the picture go out, and the downloaded file comes back.

import { decide, undoLatest } from "./decide.js";
import { commands } from "./keys.js";
import { refresh } from "./live.js";
import { post, say } from "./notice.js";
import { selectedItem } from "./selection.js";

async function handIn(job, file, force = false) {
  const form = new FormData();
  form.set("file", file);
  form.set("force", force);
  say(`Checking ${file.name}…`, "busy");
  try {
    const { words, tone, doubted } = await post(`/shots/${job.id}/file`, form);
    say(words, tone);
    if (doubted && confirm(`${words}\n\nUse it all the same?`)) return handIn(job, file, true);
    await refresh();
  } catch (error) {
    say(error.message, "error");
  }
}

/** The clipboard takes only PNG. */
async function asPng(image) {
  await image.decode();
  const canvas = new OffscreenCanvas(image.naturalWidth, image.naturalHeight);
  canvas.getContext("2d").drawImage(image, 0, 0);
  return canvas.convertToBlob();
}

const copied = (what, copying) => copying.then(() => say(`The ${what} is copied.`), (error) => say(error.message, "error"));
const withJob = (act) => (control) => {
  const job = control.closest(".job") ?? selectedItem();
  if (job) act(job);
};

function light(job) {
  for (const other of document.querySelectorAll(".job")) other.classList.toggle("over", other === job);
}

// The page's own pictures are for dragging out, not for handing in.
let ownDrag = false;
document.addEventListener("dragstart", () => (ownDrag = true));
document.addEventListener("dragend", () => (ownDrag = false));
document.addEventListener("dragleave", () => light(null));
document.addEventListener("dragover", (event) => {
  event.preventDefault(); // or a file that misses its shot would replace the page
  if (!ownDrag) light(event.target.closest(".job"));
});
document.addEventListener("drop", (event) => {
  event.preventDefault();
  light(null);
  const job = event.target.closest(".job");
  if (job && !ownDrag && event.dataTransfer.files.length) handIn(job, event.dataTransfer.files[0]);
});
document.addEventListener("change", ({ target }) => {
  if (!target.files?.length) return;
  handIn(target.closest(".job"), target.files[0]);
  target.value = "";
});

commands({
  copy: withJob((job) => copied("prompt", navigator.clipboard.writeText(job.querySelector(".written").textContent))),
  copyPicture: withJob((job) => {
    const image = job.querySelector("img");
    if (!image) return say("This shot has no start picture.", "info");
    copied("picture", navigator.clipboard.write([new ClipboardItem({ "image/png": asPng(image) })]));
  }),
  choose: withJob((job) => job.querySelector("input").click()),
  refuse: withJob((job) => decide([{ action: "refuse", shot: job.id }])),
  undo: undoLatest,
});
