// Arrow keys over whatever is marked `.stop`: tiles, cards and rows.

import { commands } from "./keys.js";

const stops = () => [...document.querySelectorAll(".stop")];
let last;

/** The stop that has the focus, or had it last. */
export function currentStop() {
  return document.getElementById(last) ?? stops()[0];
}

export function goTo(stop) {
  stop?.focus({ preventScroll: true });
  stop?.scrollIntoView({ block: "nearest" });
}

function along(direction) {
  const all = stops();
  goTo(all[all.indexOf(currentStop()) + direction]);
}

function acrossRows(direction) {
  const all = direction > 0 ? stops() : stops().reverse();
  const from = currentStop()?.getBoundingClientRect();
  let best;
  for (const stop of all.slice(all.indexOf(currentStop()) + 1)) {
    const { top, left } = stop.getBoundingClientRect();
    if (Math.abs(top - from.top) < 2) continue;
    if (best && Math.abs(top - best.top) >= 2) break;
    const distance = Math.abs(left - from.left);
    if (!best || distance < best.distance) best = { stop, top, distance };
  }
  goTo(best?.stop);
}

document.addEventListener("focusin", ({ target }) => (last = target.closest(".stop")?.id ?? last));
document.addEventListener("refreshed", () => {
  if (document.activeElement === document.body) currentStop()?.focus({ preventScroll: true });
});

commands({
  left: () => along(-1),
  right: () => along(1),
  up: () => acrossRows(-1),
  down: () => acrossRows(1),
  open: () => (currentStop()?.closest("a") ?? currentStop()?.querySelector("a"))?.click(),
});

goTo(document.getElementById(location.hash.slice(1)) ?? stops()[0]);
