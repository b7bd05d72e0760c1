// Calibrating, drawing the course, correcting terrains, and the doctor.

import * as api from "./api.js";
import { ADDED, canUndo, drawPart, keepCourse, missingParts, removeAll, undoCourse } from "./course.js";
import { $, $$, html, on, say, sentence, show, toast } from "./dom.js";
import { placeOf } from "./stage.js";
import { forTaskOnShow, isSideView, isIdle, onUpdate, page, reloadTask, same, staleParts, update } from "./store.js";

const PART_NAMES = {
  forbidden: "keep-outs", edits: "terrain corrections", labels: "painted terrains", dropout: "radio dropouts",
};
const SMALLEST = 0.01; // metres: less is a slip of the finger
const HINTS = {
  corners: ["Tap the corners of a measured rectangle on the floor: lower left, lower right, upper right, upper left."],
  bounds: ["Drag around where the robot's marker may go. Stay half a robot and one move from any drop, and from any wall that you do not draw."],
  goal: ["Drag around the goal, inside the bounds."],
  walls: ["Drag around an obstacle. The robot's whole body keeps clear of it."],
  forbidden: ["Drag around ground that the robot's marker must keep off. Its body may overhang."],
  start: ["Press where the robot starts, and drag the way that it faces."],
  merge: ["Tap a terrain.", "Tap the terrain that it belongs with."],
  repaint: ["Tap the terrain to paint with.", "Drag around the ground that is of that terrain."],
  new: ["Drag around the ground that is a terrain of its own."],
};
const SIDE_CORNERS = "Tap the corners of a measured upright rectangle, in the plane of the robot's marker: " +
  "the foot of the first riser, along the floor under the obstacle, above that, and above the riser.";

const ownEdits = []; // the corrections that were made on this page
let stroke = null;

function choose(tool, taps = []) {
  const hint = tool === "corners" && isSideView() ? SIDE_CORNERS : HINTS[tool]?.[Math.min(taps.length, HINTS[tool].length - 1)];
  update({ tool, taps, hint, sketch: null });
}

function sketchOf(places) {
  const [first, last] = [places[0], places.at(-1)];
  if (page.tool === "start") return [...first, Number(Math.atan2(last[1] - first[1], last[0] - first[0]).toFixed(2))];
  if ($("[name=pen]:checked").value === "freehand") return { polygon: places };
  return { box: [...first.map((n, at) => Math.min(n, last[at])), ...first.map((n, at) => Math.max(n, last[at]))] };
}

async function drawn(sketch) {
  const { tool, taps } = page;
  if (tool === "repaint" || tool === "new") return edit({ area: [sketch], like: taps[0] });
  const then = missingParts().length ? "walls" : null;
  await drawPart(tool, sketch);
  // Another tool may have been taken up while it was saving.
  if (!page.refusal && page.tool === tool) choose(missingParts()[0] ?? (ADDED[tool] ? tool : then));
}

const saveEdits = (edits) => forTaskOnShow(api.put, "terrain/edits", edits);

async function edit(change) {
  choose(null);
  await saveEdits([...page.task.edits, change]);
  ownEdits.push(change);
}

/** Remove this page's last correction. Any other is removed only after asking. */
async function undoEdit() {
  await reloadTask();
  const { edits, version } = page.task;
  let at = -1;
  while (at < 0 && ownEdits.length) {
    const own = ownEdits.pop();
    at = edits.findLastIndex((one) => same(one, own));
  }
  if (at < 0 && !confirm("The last correction was made earlier, or on another device. Remove it?")) return;
  await api.put(`terrain/edits?version=${version}`, edits.filter((one) => one !== edits.at(at))).finally(reloadTask);
}

function tapped(place) {
  const taps = [...page.taps, place];
  if (page.tool === "merge" && taps.length === 2) return edit({ merge: taps[0], like: taps[1] });
  choose(page.tool, taps.length > 4 ? [place] : taps);
}

const wantsTap = () => ["corners", "merge"].includes(page.tool) || (page.tool === "repaint" && !page.taps.length);

$("#stage").addEventListener("pointerdown", (event) => {
  if (!page.tool) return;
  $("#stage").setPointerCapture(event.pointerId);
  stroke = [placeOf(event)];
});
on("#stage", (event) => {
  const place = stroke && !wantsTap() && placeOf(event);
  if (!place || Math.hypot(...place.map((n, at) => n - stroke.at(-1)[at])) < SMALLEST) return;
  stroke.push(place);
  update({ sketch: sketchOf(stroke) });
}, "pointermove");
on("#stage", async (event) => {
  const places = stroke;
  stroke = null;
  if (!places) return;
  if (wantsTap()) return tapped(placeOf(event));
  update({ sketch: null });
  if (places.length > 1) await drawn(sketchOf([...places, placeOf(event)]));
}, "pointerup");

for (const { dataset: { tool } } of $$("[data-tool]")) {
  on(`[data-tool=${tool}]`, () => {
    choose(page.tool === tool ? null : tool);
    $("#view").scrollIntoView({ block: "nearest" });
  });
}
on("#undo-course", undoCourse);
on("#keep-course", keepCourse);
for (const part in ADDED) on(`#clear-${part}`, () => removeAll(part));
on("#undo-terrain", undoEdit);
on("#find-terrain", async () => {
  await api.post("terrain");
  update({ terrainFound: Date.now() });
});

async function calibrate(corners, afresh = false) {
  await api.post(`calibrate?afresh=${afresh}`, corners);
  choose(null);
  update({ terrainFound: null });
  await reloadTask();
  toast("calibrated");
}
on("#by-markers", () => calibrate());
on("#afresh", () => confirm(sentence(page.task.before_calibrating)) && calibrate(undefined, true));
on("#corners", () => {
  if (page.taps.length < 4) throw new Error("tap all four corners first");
  const sizes = [...new FormData($("#corners"))].filter(([, value]) => value).map(([name, value]) => [name, Number(value)]);
  // A pixel's own coordinates are those of its centre.
  return calibrate({ pixels: page.taps.map(([x, y]) => [x - 0.5, -y - 0.5]), ...Object.fromEntries(sizes) });
}, "submit");

on("#doctor", async () => {
  $("#findings").replaceChildren();
  const findings = await api.post("doctor");
  $("#findings").replaceChildren(...findings.map(({ name, ok, detail }) =>
    html("li", { class: ok ? "" : "failed" }, html("b", {}, `${name}: `), detail)));
});

function courseNote({ task, refusal }) {
  const missing = missingParts(), stale = staleParts().map((part) => PART_NAMES[part] ?? part);
  if (!task.editable) return "This task is built in. Make one of your own with surefoot init.";
  if (task.has_camera && !task.calibration) return "Calibrate the camera first.";
  if (refusal) return `Not saved: ${sentence(refusal)} Redraw a part, or undo.`;
  if (missing.length) return `Still to draw: ${missing.join(", ")}.`;
  if (!stale.length) return "Saved in the task file.";
  return `Made under an earlier calibration, and shown in orange: ${stale.join(", ")}. ` +
    "Redraw or remove what lies in the wrong place, and keep the rest.";
}

onUpdate(({ task, tool, tab, terrainFound }) => {
  if (tool && tab !== "setup") return choose(null);
  if (!task) return;
  const floor = !task.side_view, seen = !task.has_camera || task.calibration;
  show("#camera-card", task.has_camera);
  show("#course-card", floor);
  show("#terrain-card", floor && (task.simulated || task.has_camera || task.has_map));
  show("#keep-course", staleParts().length && !page.draft.length);
  for (const part in ADDED) show(`#clear-${part}`, staleParts().includes(part) && task.course[part].length);
  show("#afresh", !floor && task.calibration);
  show("#corners", tool === "corners");
  say("#calibration", sentence(task.calibration ? `Calibrated: ${task.calibration}` : task.before_calibrating));
  say("#course-note", courseNote(page));
  $("#course-note").classList.toggle("warning", Boolean(page.refusal || staleParts().length));
  const enable = (selector, able) => $$(selector).forEach((button) => { button.disabled = !able; });
  const free = isIdle() || page.lab?.activity === "saving", editable = free && task.editable;
  enable("#camera-card button, #doctor", free);
  enable("#course-card button", editable && seen);
  enable("#undo-course", editable && canUndo());
  enable("#terrain-card [data-tool]", editable && terrainFound);
  enable("#undo-terrain", editable && task.edits?.length);
  enable("#find-terrain", free && seen && task.course);
  for (const button of $$("[data-tool]")) button.setAttribute("aria-pressed", button.dataset.tool === tool);
});
