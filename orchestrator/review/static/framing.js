// Where a vertical version is cropped from the current shot.

import { clamp, scrubbing } from "./clock.js";
import { edit, editing, slider } from "./edits.js";
import { commands } from "./keys.js";

const byId = (id) => document.getElementById(id);
const STEP = 0.05;

export function framing(player) {
  const [picture, input] = [byId("picture"), byId("centre")];
  const shape = Number(byId("cut").dataset.shape);
  const half = Math.min(1, 9 / 16 / shape) / 2;
  const within = (centre) => Math.round(100 * clamp(centre, half, 1 - half)) / 100;
  const tile = () => player.current.tile;
  const show = (shown) => picture.toggleAttribute("data-framing", shown);

  function draw(automatic) {
    picture.style.setProperty("--centre", within(input.value));
    byId("centre-words").value = byId("window").dataset.words = automatic ? "Automatic" : `${Math.round(100 * input.value)}% across`;
  }

  function load() {
    if (editing()) return;
    const { centre } = tile().dataset;
    input.value = centre ?? 0.5;
    draw(centre === undefined);
  }

  function nudge(direction) {
    show(true);
    edit(tile(), ({ centre = 0.5 }) => ({ action: "frame", centre: within(Number(centre) + direction * STEP) }));
  }

  picture.style.setProperty("--shape", shape);
  picture.style.setProperty("--half", half);
  slider(input, {
    tile,
    choice: () => ({ action: "frame", centre: within(input.value) }),
    preview() {
      show(true);
      draw(false);
    },
  });
  scrubbing(
    "#picture[data-framing]",
    (_, share) => {
      input.value = within(share);
      input.dispatchEvent(new Event("input"));
    },
    () => input.dispatchEvent(new Event("change")),
  );
  commands({ vertical: () => show(), frameLeft: () => nudge(-1), frameRight: () => nudge(1) });
  player.addEventListener("shot", load);
  document.addEventListener("edited", load);
}
