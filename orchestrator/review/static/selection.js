// Arrow keys over whatever is marked `.item`: tiles, cards and rows.

import { commands } from "./keys.js";

const items = () => [...document.querySelectorAll(".item")];
let last;

/** The item that has the focus, or had it last. */
export function selectedItem() {
  return document.getElementById(last) ?? items()[0];
}

export function goTo(item) {
  item?.focus({ preventScroll: true });
  item?.scrollIntoView({ block: "nearest" });
}

function along(direction) {
  const all = items();
  goTo(all[all.indexOf(selectedItem()) + direction]);
}

function acrossRows(direction) {
  const all = direction > 0 ? items() : items().reverse();
  const from = selectedItem()?.getBoundingClientRect();
  let best;
  for (const item of all.slice(all.indexOf(selectedItem()) + 1)) {
    const { top, left } = item.getBoundingClientRect();
    if (Math.abs(top - from.top) < 2) continue;
    if (best && Math.abs(top - best.top) >= 2) break;
    const distance = Math.abs(left - from.left);
    if (!best || distance < best.distance) best = { item, top, distance };
  }
  goTo(best?.item);
}

document.addEventListener("focusin", ({ target }) => (last = target.closest(".item")?.id ?? last));
document.addEventListener("refreshed", () => {
  if (document.activeElement === document.body) selectedItem()?.focus({ preventScroll: true });
});

commands({
  left: () => along(-1),
  right: () => along(1),
  up: () => acrossRows(-1),
  down: () => acrossRows(1),
  open: () => (selectedItem()?.closest("a") ?? selectedItem()?.querySelector("a"))?.click(),
});

goTo(document.getElementById(location.hash.slice(1)) ?? items()[0]);
