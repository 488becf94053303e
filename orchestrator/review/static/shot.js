// One shot: choosing a take, moving through it, and deciding.

import { scrubbing } from "./clock.js";
import { decide } from "./decide.js";
import { playJoin } from "./join.js";
import { commands } from "./keys.js";
import { say } from "./notice.js";
import { Transport } from "./transport.js";

const transport = new Transport();
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const heading = () => document.getElementById("heading").dataset;
let selected;

function select(viewer) {
  if (!viewer || viewer === selected) return;
  selected?.removeAttribute("aria-current");
  selected = viewer;
  selected.setAttribute("aria-current", "true");
  selected.scrollIntoView({ block: "nearest" });
  transport.follow(selected);
}

function neighbour(direction) {
  const viewers = all(".viewer");
  select(viewers.at((viewers.indexOf(selected) + direction) % viewers.length));
}

function jumpTo(finding) {
  if (!finding) return say("This take has no findings.", "info");
  select(finding.closest(".viewer"));
  for (const other of all(".finding")) other.ariaCurrent = other === finding ? "true" : null;
  finding.scrollIntoView({ block: "nearest" });
  transport.show(Number(finding.dataset.frame));
}

function findingAlong(direction) {
  const findings = selected ? all(".finding", selected) : [];
  const current = findings.findIndex((finding) => finding.ariaCurrent);
  const gravest = findings.find((finding) => finding.matches(".error")) ?? findings[0];
  jumpTo(current < 0 ? gravest : findings.at((current + direction) % findings.length));
}

function ask(choice) {
  transport.step(0);
  decide([{ shot: heading().shot, ...choice }]);
}

function allow() {
  const finding = selected?.querySelector(".finding[aria-current]") ?? selected?.querySelector("[data-fault]");
  if (!finding) return say("This take has no finding to allow.", "info");
  ask({ action: "allow", finding: finding.dataset.kind });
}

function approve() {
  if (!selected) return say("There is no take to approve yet.", "info");
  ask({ action: "approve", uid: selected.dataset.take, unrepaired: "whole" in selected.dataset });
}

function join() {
  if (!transport.lead) return say("There is no take to join yet.", "info");
  transport.step(0);
  const { join, joinFrames, joinFps } = heading();
  playJoin(join + transport.lead.video.getAttribute("src"), Number(joinFrames), Number(joinFps));
}

async function drawStrips() {
  // One at a time, and the chosen take first: each may have to be decoded.
  for (const space of new Set([...all("[aria-current] [data-strip]"), ...all("[data-strip]")])) {
    const response = await fetch(space.dataset.strip);
    if (response.ok) space.innerHTML = await response.text();
  }
}

function start() {
  if (selected?.isConnected) return;
  const viewers = all(".viewer");
  transport.load(viewers.filter((viewer) => viewer.querySelector("video")));
  select(document.getElementById(selected?.id) ?? document.querySelector(".chosen") ?? viewers.at(-1));
  drawStrips();
}

document.addEventListener("refreshed", start);
document.addEventListener("pointerdown", ({ target }) => select(target.closest(".viewer")));
document.addEventListener("error", ({ target }) => target.closest(".viewer")?.querySelector(".unplayable").removeAttribute("hidden"), true);
document.addEventListener("click", (event) => {
  const mark = event.target.closest(".mark");
  if (!mark) return;
  event.preventDefault();
  jumpTo(document.querySelector(mark.getAttribute("href")));
});
scrubbing(".scrubber", (bar, share) => transport.show(Math.floor(share * bar.closest(".viewer").dataset.frames)));

const second = () => Math.round(transport.lead?.fps ?? 0);
commands({
  play: () => (transport.playing ? transport.step(0) : transport.play()),
  back: () => transport.step(-1),
  forward: () => transport.step(1),
  backSecond: () => transport.step(-second()),
  forwardSecond: () => transport.step(second()),
  first: () => transport.show(0),
  last: () => transport.show(Infinity),
  earlier: () => neighbour(-1),
  later: () => neighbour(1),
  finding: jumpTo,
  nextFinding: () => findingAlong(1),
  previousFinding: () => findingAlong(-1),
  enlarge: () => document.body.classList.toggle("enlarged"),
  join,
  approve,
  allow,
  retake: () => ask({ action: "retake" }),
  undo: () => ask({ action: "undo" }),
});

sessionStorage.setItem("shot", heading().shot); // the film opens here
start();
