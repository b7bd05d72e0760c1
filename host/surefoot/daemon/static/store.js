// All that the page knows. Whatever changes it calls `update`.

import * as api from "./api.js";

export const page = {
  task: null,
  lab: null,
  lost: null, // why the daemon cannot be reached
  runs: [],
  tab: null,
  chosen: null, // the past run being replayed
  run: null, // the summary of the run on show
  model: null,
  round: null,
  roundNumber: null, // null follows the latest
  moment: null, // null is the end of the round
  layers: { terrain: true, values: false, path: true },
  pictures: {},
  pictureTrouble: null,
  tool: null,
  course: {}, // as drawn so far
  unsaved: null, // why the daemon refused it
  terrainFound: null, // when
  hint: null,
  taps: [],
  sketch: null,
};

const renderers = [];
export const onUpdate = (render) => renderers.push(render);

export function update(changes = {}) {
  Object.assign(page, changes);
  for (const render of renderers) {
    try {
      render(page);
    } catch (error) { // a fault in one part must not freeze the others
      reportError(error);
    }
  }
}

export function setPicture(layer, picture) {
  const old = page.pictures[layer];
  if (old) setTimeout(() => URL.revokeObjectURL(old.url), 1000);
  if (old || picture) update({ pictures: { ...page.pictures, [layer]: picture } });
}

export async function reloadTask() {
  const [task, runs] = await Promise.all([api.get("task"), api.get("runs")]);
  update({ task, runs, course: (!page.unsaved && task.course) || page.course });
}

export const isIdle = () => page.lab?.activity === "idle";

export function runOnShow() {
  if (page.tab === "past") return page.chosen ?? page.runs[0] ?? null;
  return page.tab === "run" ? page.lab?.run ?? null : null;
}

export const isClimb = () => (page.run ?? page.task)?.kind === "climb";

export const roundName = () => ({ climb: "trial", mission: "crossing" })[(page.run ?? page.task)?.kind] ?? "episode";

/** Return the API's path of the picture behind the overlays, and whether it is live. */
export function backdrop() {
  const { task, run, tab, tool } = page;
  if (run && (tab === "past" || run.simulated)) {
    return isClimb() ? {} : { path: `${api.runPath(run.name)}/floor.jpg` };
  }
  if (!task || tab === "past") return {};
  if (task.simulated) return isClimb() ? {} : { path: "floor.jpg" };
  const raw = isClimb() || !task.calibration || tool === "corners";
  return { path: raw ? "camera.jpg" : "floor.jpg", live: true, raw };
}
