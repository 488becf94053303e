// Follows the show. The page is asked for again, and only the `data-live` parts that differ are swapped.

const LEAST_WAIT = 2000;
const parts = (page) => [...page.querySelectorAll("[data-live]")];
const asServed = (page) => new Map(parts(page).map((part) => [part.id, part.outerHTML]));

let served = asServed(document);
let latest = 0;

/** `everything` swaps the parts that never change by themselves too. Modules hear of it by a "refreshed" event. */
export async function refresh({ everything = false } = {}) {
  const turn = ++latest;
  const response = await fetch(location.href);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (turn !== latest || (!everything && document.querySelector("dialog[open]"))) return;
  if (page.body.dataset.view !== document.body.dataset.view) return location.reload();

  const fresh = asServed(page);
  const reshaped = [...fresh.keys()].join() !== [...served.keys()].join();
  const swapped =
    everything || reshaped
      ? page.querySelectorAll("body > header, body > main, body > footer")
      : parts(page).filter((part) => served.get(part.id) !== fresh.get(part.id));
  served = fresh;
  if (!swapped.length) return;

  const focused = document.activeElement.id;
  for (const part of swapped) document.getElementById(part.id).replaceWith(part);
  document.getElementById(focused)?.focus({ preventScroll: true });
  document.dispatchEvent(new Event("refreshed"));
}

async function follow() {
  const began = performance.now();
  if (!document.hidden) {
    const answered = await refresh().then(() => true, () => false);
    document.getElementById("gone").hidden = answered;
  }
  // A long episode is asked for less often, so that the page never takes much from a render.
  setTimeout(follow, Math.max(LEAST_WAIT, 10 * (performance.now() - began)));
}

setTimeout(follow, LEAST_WAIT);
