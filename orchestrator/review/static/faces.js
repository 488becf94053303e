// Approval in bulk. A row that was unticked stays so, through a visit to its shot or a page of approvals.

import { decide, undoLatest } from "./decide.js";
import { commands } from "./keys.js";
import { say } from "./notice.js";
import { selectedItem } from "./selection.js";

const rows = () => [...document.querySelectorAll(".face.item")];
const box = (row) => row.querySelector("input");

function restoreTicks() {
  for (const row of rows()) box(row).checked = sessionStorage.getItem(row.dataset.take) !== "false";
}

function approve() {
  const ticked = rows().filter((row) => box(row).checked);
  if (!ticked.length) return say("Nothing is ticked.", "info");
  decide(ticked.map((row) => ({ action: "approve", shot: row.id, uid: row.dataset.take })));
}

document.addEventListener("refreshed", restoreTicks);
document.addEventListener("change", ({ target }) => {
  const row = target.closest(".face");
  if (row) sessionStorage.setItem(row.dataset.take, target.checked);
});
document.addEventListener("click", ({ target }) => {
  if (target.closest(".thumbnail")) box(target.closest(".face")).click();
});

commands({
  tick: () => selectedItem() && box(selectedItem()).click(),
  approve,
  retake: () => selectedItem() && decide([{ action: "retake", shot: selectedItem().id }]),
  undo: undoLatest,
});

restoreTicks();
