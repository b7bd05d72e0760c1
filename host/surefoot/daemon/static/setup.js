// Calibrating, drawing the course, correcting terrains, and the doctor.

import * as api from "./api.js";
import { $, $$, html, on, say, sentence, show, toast } from "./dom.js";
import { placeOf } from "./stage.js";
import { isClimb, isIdle, onUpdate, page, reloadTask, update } from "./store.js";

const NEEDED = ["bounds", "goal", "start"];
const SMALLEST = 0.01; // metres: less is a slip of the finger
const HINTS = {
  corners: ["Tap the corners of a measured rectangle on the floor: lower left, lower right, upper right, upper left."],
  bounds: ["Drag around where the robot's marker may go. Stay half a robot and one move from any wall or drop."],
  goal: ["Drag around the goal, inside the bounds."],
  forbidden: ["Drag around ground that the robot must keep off."],
  start: ["Press where the robot starts, and drag the way that it faces."],
  merge: ["Tap a terrain.", "Tap the terrain that it belongs with."],
  repaint: ["Tap the terrain to paint with.", "Drag around the ground that is of that terrain."],
  new: ["Drag around the ground that is a terrain of its own."],
};
const SIDE_CORNERS = "Tap the corners of a measured upright rectangle, in the plane of the robot's marker: " +
  "the foot of the first riser, along the floor under the obstacle, above that, and above the riser.";

const earlierCourses = [];
let stroke = null;

function choose(tool, taps = []) {
  const hint = tool === "corners" && isClimb() ? SIDE_CORNERS : HINTS[tool]?.[Math.min(taps.length, HINTS[tool].length - 1)];
  update({ tool, taps, hint, sketch: null });
}

function sketchOf(places) {
  const [first, last] = [places[0], places.at(-1)];
  if (page.tool === "start") return [...first, Number(Math.atan2(last[1] - first[1], last[0] - first[0]).toFixed(2))];
  if ($("[name=pen]:checked").value === "freehand") return { polygon: places };
  return { box: [...first.map((n, at) => Math.min(n, last[at])), ...first.map((n, at) => Math.max(n, last[at]))] };
}

async function setCourse(course) {
  const missing = NEEDED.find((part) => !course[part]);
  if (!missing) {
    await api.put("course", { forbidden: [], ...course });
    await reloadTask();
  }
  const moved = JSON.stringify(course.bounds) !== JSON.stringify(earlierCourses.at(-1)?.bounds);
  update({ course, unsaved: null, terrainFound: !moved && page.terrainFound });
  return missing;
}

async function drawn(sketch) {
  const { tool, course, taps } = page;
  if (tool === "repaint" || tool === "new") return edit({ area: [sketch], like: taps[0] });
  const parts = { start: sketch, forbidden: [...course.forbidden ?? [], sketch] };
  const changed = { ...course, [tool]: parts[tool] ?? [sketch] };
  earlierCourses.push(course);
  try {
    choose(await setCourse(changed) ?? (tool === "forbidden" ? tool : null));
  } catch (error) { // kept on show, since the next stroke may make it sound
    update({ course: changed, unsaved: error.message });
  }
}

async function saveEdits(edits) {
  await api.put("terrain/edits", edits);
  await reloadTask();
}

async function edit(change) {
  choose(null);
  await saveEdits([...page.task.edits, change]);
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
on("#undo-course", async () => {
  const course = earlierCourses.pop();
  update({ course, unsaved: null });
  await setCourse(course);
});
on("#keep-course", () => setCourse(page.course));
on("#undo-terrain", () => saveEdits(page.task.edits.slice(0, -1)));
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

function courseNote({ task, course, unsaved }) {
  const missing = NEEDED.filter((part) => !course[part]);
  if (!task.editable) return "This task is built in. Make one of your own with surefoot init.";
  if (!task.simulated && !task.calibration) return "Calibrate the camera first.";
  if (task.stale && !unsaved) return "This was drawn under an earlier calibration. Check where it lies now, then keep it or draw it again.";
  if (unsaved) return `Not saved: ${sentence(unsaved)}`;
  return missing.length ? `Still to draw: ${missing.join(", ")}.` : "Saved in the task file.";
}

onUpdate(({ task, tool, tab, terrainFound }) => {
  if (tool && tab !== "setup") return choose(null);
  if (!task) return;
  const floor = task.kind !== "climb", seen = task.simulated || task.calibration;
  show("#camera-card", !task.simulated);
  show("#course-card", floor);
  show("#terrain-card", floor);
  show("#keep-course", task.stale);
  show("#afresh", !floor && task.calibration);
  show("#corners", tool === "corners");
  say("#calibration", sentence(task.calibration ? `Calibrated: ${task.calibration}` : task.before_calibrating));
  say("#course-note", courseNote(page));
  const enable = (selector, able) => $$(selector).forEach((button) => { button.disabled = !able; });
  const free = isIdle() || page.lab?.activity === "saving", editable = free && task.editable;
  enable("#camera-card button, #doctor", free);
  enable("#course-card button", editable && seen);
  enable("#undo-course", editable && earlierCourses.length);
  enable("#terrain-card [data-tool]", editable && terrainFound);
  enable("#undo-terrain", editable && task.edits?.length);
  enable("#find-terrain", free && seen && task.course);
  for (const button of $$("[data-tool]")) button.setAttribute("aria-pressed", button.dataset.tool === tool);
});
