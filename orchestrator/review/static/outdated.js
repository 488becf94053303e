// Outdated shots, kept or refreshed together. The total is only a guide: the question gives the planner's price.

import { decide, undoLatest } from "./decide.js";
import { commands } from "./keys.js";
import { refresh } from "./live.js";
import { say } from "./notice.js";
import { tickedChoices, tickedRows } from "./ticks.js";

const dollars = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });
const showAll = (answer) => answer && refresh(location.href);

function count() {
  const rows = tickedRows();
  const price = rows.reduce((sum, row) => sum + Number(row.dataset.price), 0);
  const total = document.getElementById("total");
  if (total) total.value = `${rows.length} ticked · ${dollars.format(price)} to make again`;
}

function decideTicked(action) {
  const choices = tickedChoices(action);
  if (!choices.length) return say("Nothing is ticked.", "info");
  decide(choices).then(showAll);
}

document.addEventListener("ticked", count);
commands({
  keep: () => decideTicked("keep"),
  refresh: () => decideTicked("refresh"),
  undo: () => undoLatest().then(showAll),
});

count();
