// The film so far. Each shot is a stretch of some file: of the assembled film, of its own clip, or of none (a slate).

import { clamp, frameAt, scrubbing, timeOf, timecode } from "./clock.js";
import { commands } from "./keys.js";
import "./live.js";

const byId = (id) => document.getElementById(id);
let shots, fps, frames;
/** The next shot's clip waits in `standby`, so that the change is quick. */
let showing, standby;
let current;
let frame = 0;
let playing = false;
/** When, by the page's clock, the film's first frame would have been shown. It times the slates. */
let origin;

function readCut() {
  [showing, standby] = [...byId("screen").querySelectorAll("video")].sort((a, b) => a.hidden - b.hidden);
  fps = Number(byId("cut").dataset.fps);
  frames = Number(byId("cut").dataset.frames);
  const blocks = byId("timeline").querySelectorAll("rect");
  shots = [...byId("cut").querySelectorAll(".tile")].map((tile, index) => {
    const { start, from, source, name, slate } = tile.dataset;
    return { tile, index, block: blocks[index], start: Number(start), from: Number(from), source, name, slate };
  });
}

function load(video, shot, at) {
  if (video.getAttribute("src") !== shot.source) video.src = shot.source;
  const time = timeOf(shot.from + at - shot.start, fps);
  if (Math.abs(video.currentTime - time) > 1e-3) video.currentTime = time;
  video.muted = "muted" in shot.tile.dataset;
}

function mark(shot) {
  for (const part of current ? [current.tile, current.block] : []) part.removeAttribute("aria-current");
  for (const part of [shot.tile, shot.block]) part.setAttribute("aria-current", "true");
  shot.tile.scrollIntoView({ block: "nearest", inline: "center" });
  Object.assign(byId("current"), { textContent: shot.name, href: shot.tile.href });
  current = shot;
}

function seek(wanted) {
  frame = clamp(wanted, 0, frames - 1);
  origin = performance.now() - (1000 * frame) / fps;
  const shot = shots.findLast(({ start }) => start <= frame);
  if (shot !== current) mark(shot);
  if (shot.source && standby.getAttribute("src") === shot.source) [showing, standby] = [standby, showing];
  standby.pause();
  standby.hidden = true;
  showing.hidden = !shot.source;
  Object.assign(byId("slate"), { hidden: Boolean(shot.source), textContent: `${shot.name}\n\n${shot.slate}` });
  if (shot.source) load(showing, shot, frame);
  if (shot.source && playing) showing.play().catch(() => {});
  else showing.pause();
  const next = shots[shot.index + 1];
  if (next?.source && next.source !== showing.getAttribute("src")) load(standby, next, next.start);
  draw();
}

function draw() {
  byId("timeline").style.setProperty("--playhead", (frame + 0.5) / frames);
  byId("cut").querySelector("output").value = timecode(frame, fps);
}

function advance() {
  requestAnimationFrame(advance);
  if (!playing) return;
  const next = shots[current.index + 1];
  const end = next?.start ?? frames;
  if (!current.source || showing.error) frame = frameAt((performance.now() - origin) / 1000, fps);
  else frame = showing.ended ? end : current.start + frameAt(showing.currentTime, fps) - current.from;
  if (frame < end) return draw();
  if (next?.source && next.source === current.source && next.from === next.start) return mark(next);
  playing = Boolean(next);
  seek(end);
}

function stopAt(wanted) {
  playing = false;
  seek(wanted);
}

document.addEventListener("refreshed", () => {
  if (current.tile.isConnected) return;
  const [id, into] = [current.tile.id, frame - current.start];
  readCut();
  seek((shots.find(({ tile }) => tile.id === id)?.start ?? 0) + into);
});
document.addEventListener("click", (event) => {
  const tile = event.target.closest(".tile");
  if (!tile || tile === current.tile) return;
  event.preventDefault();
  seek(Number(tile.dataset.start));
});
scrubbing("#timeline", (_, share) => seek(Math.floor(share * frames)));

commands({
  play: () => {
    playing = !playing;
    seek(playing && frame >= frames - 1 ? 0 : frame);
  },
  back: () => stopAt(frame - 1),
  forward: () => stopAt(frame + 1),
  earlier: () => seek(shots[current.index - 1]?.start ?? 0),
  later: () => seek((shots[current.index + 1] ?? current).start),
  open: () => byId("current").click(),
});

readCut();
seek(shots.find(({ tile }) => tile.id === sessionStorage.getItem("shot"))?.start ?? 0);
advance();
