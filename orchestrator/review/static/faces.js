// Approval in bulk. Rows may leave this view by themselves, but arrive only when a whole page has been decided.

import { about, decide, undoLatest } from "./decide.js";
import { commands } from "./keys.js";
import { refresh } from "./live.js";
import { say } from "./notice.js";
import { withItem } from "./selection.js";
import { tickedChoices } from "./ticks.js";

const turnPage = (answer) => answer && refresh(location.href);

commands({
  approve() {
    const choices = tickedChoices("approve");
    if (!choices.length) return say("Nothing is ticked.", "info");
    decide(choices).then(turnPage);
  },
  retake: withItem((row) => decide([about(row, { action: "retake" })])),
  undo: () => undoLatest().then(turnPage),
});
