// Every start frame on one sheet, to approve, redo or replace before video is bought from it.

import { about, decide, undoLatest } from "./decide.js";
import "./drop.js";
import { commands } from "./keys.js";
import { say } from "./notice.js";
import { goTo, selectedItem, withItem } from "./selection.js";

/** Only a still that was made or handed in can be approved or redone. Any other panel says why not. */
const withStill = (act) => withItem((panel) => (panel.dataset.take ? act(panel) : say(panel.dataset.fixed, "info")));

function nextToDecide(panel) {
  const panels = [...document.querySelectorAll(".panel")];
  return panels.slice(panels.indexOf(panel) + 1).find((other) => "undecided" in other.dataset);
}

commands({
  approve: withStill(async (panel) => {
    const answer = await decide([about(panel, { action: "approve_still", uid: panel.dataset.take })], { quick: true });
    if (answer) goTo(nextToDecide(panel) ?? panel);
  }),
  redo: withStill((panel) => decide([about(panel, { action: "redo_still" })])),
  enlarge() {
    document.body.classList.toggle("enlarged");
    goTo(selectedItem());
  },
  undo: () => undoLatest({ quick: true }),
});
